"""The derivatives of solve, for PyTorch."""

from typing import Any

import torch

from ._arrays import Place, common_dtype, library_of
from ._linalg import plain_solve, shape_of_matrices
from ._sides import holds_vectors


class _Solve(torch.autograd.Function):  # type: ignore[misc]
    """Its b holds matrices, and has as many axes as its a."""

    @staticmethod
    def forward(a: Any, b: Any, check: bool) -> Any:
        return plain_solve(a.detach(), b.detach(), check, False)

    @staticmethod
    def setup_context(context: Any, inputs: Any, x: Any) -> None:
        context.save_for_backward(inputs[0], x)
        context.save_for_forward(inputs[0], x)
        context.b_shape = inputs[1].shape

    @staticmethod
    def backward(context: Any, of_x: Any) -> Any:
        a, x = context.saved_tensors
        of_b = _Solve.apply(a.mH, of_x, False)
        of_a = -(of_b @ x.mH).sum_to_size(a.shape) if context.needs_input_grad[0] else None
        return of_a, of_b.sum_to_size(context.b_shape), None

    @staticmethod
    def jvp(context: Any, of_a: Any, of_b: Any, _: None) -> Any:
        a, x = context.saved_tensors
        return _Solve.apply(a, of_b - of_a @ x, False)

    @staticmethod
    def vmap(_: Any, axes: Any, a: Any, b: Any, check: bool) -> Any:
        a, b = (x[None] if axis is None else x.movedim(axis, 0) for x, axis in zip((a, b), axes, strict=False))
        return _Solve.apply(a, b, check), 0


def _is_tracked(tensor: Any) -> bool:
    return bool(tensor.requires_grad) or torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None


def differentiable_solve(a: Any, b: Any, check: bool, overwrite_b: bool) -> Any:
    tensors = [x for x in (a, b) if torch.is_tensor(x)]
    is_mixed = any(library_of(x) not in (None, "PyTorch") for x in (a, b))
    if is_mixed or not (torch._C._are_functorch_transforms_active() or any(map(_is_tracked, tensors))):
        return plain_solve(a, b, check, overwrite_b)
    dtype = common_dtype(Place(), a=a, b=b)
    device = next((x.device for x in tensors if x.is_cuda), tensors[0].device)
    a, b = (
        x.to(x.device if x.is_cuda else device, getattr(torch, dtype.name))
        if torch.is_tensor(x)
        else torch.from_numpy(Place().convert(x, dtype).copy()).to(device)
        for x in (a, b)
    )
    batch, n, _ = shape_of_matrices(a.shape)
    vectors = holds_vectors(batch, n, tuple(b.shape))
    b = b[..., None] if vectors else b
    x = _Solve.apply(a[(None,) * (b.ndim - a.ndim)], b[(None,) * (a.ndim - b.ndim)], check)
    return x[..., 0] if vectors else x
