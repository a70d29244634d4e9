"""Where a model runs, and in what precision."""

import os

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, PartialState
from accelerate.state import AcceleratorState
from accelerate.utils import parse_flag_from_env, reduce

from tinkuy.progress import warn

_OVERFLOW_IN_FLOAT16 = ("t5", "mt5", "deberta-v2")  # Such steps are skipped, so in float16 these may not learn.


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware supports bfloat16. Torch's emulation is many times slower than float32."""
    if os.environ.get("TINKUY_FULL_PRECISION"):
        return False
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _state() -> PartialState:
    """The process state. accelerate runs several CPU processes as one job only if it is given `cpu=True`."""
    return PartialState(cpu=parse_flag_from_env("ACCELERATE_USE_CPU") or not torch.cuda.is_available())


def best_device() -> torch.device:
    return _state().device


def speed_in_cores() -> int:
    """This machine's speed as a number of CPU cores. It is a rough guess, good only for choosing sizes."""
    return 200 if best_device().type == "cuda" else torch.get_num_threads()


def is_main_process() -> bool:
    """Under `accelerate launch` every process trains, and one writes the result."""
    return _state().is_main_process


def mean_across_processes(value: float) -> float:
    """Every process must stop at the same step, so times and scores are averaged before any decision."""
    state = _state()
    return value if state.num_processes == 1 else reduce(torch.tensor(float(value), device=state.device), "mean").item()


def warn_from_main_process(message: str) -> None:
    """Warn once, however many processes are training."""
    if is_main_process():
        warn(message)


def precision_for(model: torch.nn.Module, device: torch.device) -> str:
    """Mixed precision wherever it is faster and safe, unless `accelerate launch --mixed_precision` has chosen."""
    if (chosen := os.environ.get("ACCELERATE_MIXED_PRECISION", "no")) != "no":
        return chosen
    if has_fast_bfloat16(device):
        return "bf16"
    kinds = {getattr(getattr(part, "config", None), "model_type", None) for part in model.modules()}
    is_safe = kinds.isdisjoint(_OVERFLOW_IN_FLOAT16) and not os.environ.get("TINKUY_FULL_PRECISION")
    return "fp16" if device.type == "cuda" and is_safe else "no"


def new_accelerator(model: torch.nn.Module) -> Accelerator:
    device = best_device()
    # accelerate keeps its first precision for the whole process. transformers' own trainer resets it in this way.
    AcceleratorState._reset_state()
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)  # such as an encoder's pooler
    return Accelerator(cpu=device.type == "cpu", mixed_precision=precision_for(model, device), kwargs_handlers=[unused])
