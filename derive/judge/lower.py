"""Terms as graphs of the numeric side, whose operations have the same names."""

from derive.terms.build import size_term
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.size import SCALAR, Shape, Size
from derive.terms.term import Apply, Bind, Named, Number, Symbol, Term
from numeric import graph, ops

_COUNTERPARTS = {op: ops.Op[op.name] for op in Op}


class Lowering:
    """Equal terms become one node, in all that one instance lowers."""

    def __init__(self) -> None:
        self.symbols: dict[graph.Symbol, Symbol] = {}
        self.operations: set[Op] = set()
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
        match term:
            case Apply(op, args, shape):
                self.operations.add(op)
                return graph.Node(
                    _COUNTERPARTS[op], *map(self.node, args), shape=self._shape(shape)
                )
            case Number(value):
                return graph.Number(value)
            case Symbol(name, shape, ranges, parameters):
                ends = tuple((self._size(first), self._size(last)) for first, last in ranges)
                node = graph.Symbol(
                    name, self._shape(shape), ends, tuple(map(self._shape, parameters))
                )
                self.symbols[node] = term
                return node
            case Bind(op, variable, body, args, shape):
                self.operations.add(op)
                operands = map(self.node, (body, *args))
                return graph.Node(
                    _COUNTERPARTS[op],
                    *operands,
                    shape=self._shape(shape),
                    variable=self.symbol(variable),
                )
            case Named(body=body):
                return self.node(body)

    def _shape(self, shape: Shape) -> graph.Shape:
        return None if shape == SCALAR else (self._size(shape.rows), self._size(shape.columns))

    def _size(self, size: Size) -> graph.Node:
        if size not in self._sizes:
            self._sizes[size] = self.node(size_term(size))
        return self._sizes[size]
