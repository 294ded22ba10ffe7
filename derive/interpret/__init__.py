"""Syntax trees and a scope become typed terms: the givens, and the readings of a step."""
