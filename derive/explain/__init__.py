"""Why a step holds or fails, in lines that a student can follow."""
