"""Rules and strategies for blocks, Kronecker products, ranks and powers of matrices."""

from derive.prove.context import Rule, Strategy
from derive.prove.matrices import blocks, kronecker, powers, pseudo_inverses, ranks, rotations

RULES: tuple[Rule, ...] = (
    blocks.multiply_out,
    blocks.block_trace,
    blocks.block_determinant,
    blocks.block_row,
    kronecker.expand,
    kronecker.absorb,
    ranks.rank,
    powers.matrix_power,
    powers.adjacent_powers,
    powers.determinant_of_power,
    pseudo_inverses.of_product,
    rotations.rotated_determinant,
)
STRATEGIES: tuple[Strategy, ...] = (
    blocks.blockwise,
    blocks.claimed_inverse,
    powers.with_powers,
    powers.claimed_root,
    pseudo_inverses.penrose,
    ranks.rank_as_trace,
    ranks.rank_bounds,
)
