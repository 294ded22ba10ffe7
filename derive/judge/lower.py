"""Terms as graphs of the numeric side, whose operations have the same names."""

from derive.terms.build import size_term
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.size import SCALAR, Shape, Size
from derive.terms.term import Apply, Bind, Number, Symbol, Term
from numeric import graph, ops

_COUNTERPARTS = {op: ops.Op[op.name] for op in Op}


class Lowering:
    """Equal terms become one node, in all that one instance lowers."""

    def __init__(self) -> None:
        self.symbols: dict[graph.Symbol, Symbol] = {}
        self._nodes: dict[Term, graph.Node] = {}
        self._sizes: dict[Size, graph.Node] = {}

    def question(self, problem: Problem) -> graph.Question:
        facts = tuple(map(self.node, problem.givens.facts))
        return graph.Question(self.node(problem.statement), facts)

    def node(self, term: Term) -> graph.Node:
        found = self._nodes.get(term)
        if found is None:
            found = self._nodes[term] = self._lowered(term)
        return found

    def symbol(self, symbol: Symbol) -> graph.Symbol:
        node = self.node(symbol)
        assert isinstance(node, graph.Symbol)
        return node

    def _lowered(self, term: Term) -> graph.Node:
        if isinstance(term, Apply):
            operands = [self.node(arg) for arg in term.args]
            return graph.Node(_COUNTERPARTS[term.op], *operands, shape=self._shape(term.shape))
        if isinstance(term, Number):
            return graph.Number(term.value)
        if isinstance(term, Symbol):
            return self._unknown(term)
        if isinstance(term, Bind):
            operands = [self.node(part) for part in (term.body, *term.args)]
            shape, variable = self._shape(term.shape), self.symbol(term.variable)
            return graph.Node(_COUNTERPARTS[term.op], *operands, shape=shape, variable=variable)
        return self.node(term.body)

    def _unknown(self, symbol: Symbol) -> graph.Symbol:
        ends = tuple([(self._size(first), self._size(last)) for first, last in symbol.ranges])
        parameters = tuple(map(self._shape, symbol.parameters))
        node = graph.Symbol(symbol.name, self._shape(symbol.shape), ends, parameters)
        self.symbols[node] = symbol
        return node

    def _shape(self, shape: Shape) -> graph.Shape:
        return None if shape == SCALAR else (self._size(shape.rows), self._size(shape.columns))

    def _size(self, size: Size) -> graph.Node:
        if size not in self._sizes:
            self._sizes[size] = self.node(size_term(size))
        return self._sizes[size]
