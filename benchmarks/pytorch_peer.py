"""Our networks as a PyTorch user would write them. Each command prints one number.

step THREADS AXES: points per second, on the data loss (AXES 0) or with a Laplacian.
train DATASET SECONDS: the test MSE of the z-scored A_z, after Adam at the paper's rate.
evaluate MODEL POINTS: seconds for B at so many points and 50 times, from the rail's mlp.
"""

import statistics
import sys
import time
from typing import Any

import h5py
import numpy as np
import torch

BATCH = 1024


def paper_network(inputs: int) -> Any:
    layers: list[Any] = []
    for size in [inputs] + [128] * 5:
        layers += [torch.nn.Linear(size, 128), torch.nn.Tanh()]
    network = torch.nn.Sequential(*layers, torch.nn.Linear(128, 1))
    for layer in network[::2]:
        torch.nn.init.xavier_uniform_(layer.weight)
        torch.nn.init.zeros_(layer.bias)
    return network


def laplacian(network: Any, points: Any, axes: int) -> Any:
    points = points.detach().requires_grad_()
    gradient = torch.autograd.grad(network(points).sum(), points, create_graph=True)[0]
    return sum(
        torch.autograd.grad(gradient[:, axis].sum(), points, create_graph=True)[0][:, axis]
        for axis in range(-axes, 0)
    )


def descend(optimiser: Any, errors: Any) -> None:
    optimiser.zero_grad(set_to_none=True)
    errors.square().mean().backward()
    optimiser.step()


def points_per_second(threads: int, axes: int) -> float:
    torch.set_num_threads(threads)
    points = 2 * torch.rand(BATCH, 7 if axes == 3 else 6) - 1
    network = paper_network(points.shape[1])
    optimiser = torch.optim.Adam(network.parameters(), 1e-4)
    times: list[float] = []
    while sum(times) < 2:
        start = time.perf_counter()
        descend(optimiser, (laplacian(network, points, axes) if axes else network(points)) - 1)
        times.append(time.perf_counter() - start)
    return BATCH / statistics.median(times)


def labelled_points(path: str) -> tuple[Any, Any]:
    """Shuffled and scaled, and brought to one side of the mirrors as fluxloop's are."""
    with h5py.File(path) as dataset:
        x, y, _ = np.moveaxis(dataset["samples/position_m"][:], -1, 0)
        potential = dataset["samples/A_Wb_per_m"][..., 2] * np.sign(x)
        columns = [values[:][:, None, None] for values in dataset["parameters"].values()]
        columns += [dataset["time_s"][:][:, :, None], abs(x), abs(y)]
    inputs = np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(-1, len(columns))
    inputs = 2 * (inputs - inputs.min(axis=0)) / np.ptp(inputs, axis=0) - 1
    labels = ((potential - potential.mean()) / potential.std()).reshape(-1, 1)
    order = torch.randperm(len(inputs))
    return torch.tensor(inputs).float()[order], torch.tensor(labels).float()[order]


def error_after(path: str, seconds: float) -> float:
    """The least of the errors at ten moments, which favours this side."""
    torch.set_num_threads(1)
    inputs, labels = labelled_points(path)
    trained = len(inputs) * 4 // 5
    network = paper_network(inputs.shape[1])
    optimiser = torch.optim.Adam(network.parameters(), 1e-4)
    errors = []
    for _ in range(10):
        end = time.perf_counter() + seconds / 10
        while time.perf_counter() < end:
            rows = torch.randint(trained, (BATCH,))
            descend(optimiser, network(inputs[rows]) - labels[rows])
        with torch.no_grad():
            errors.append(float((network(inputs[-20000:]) - labels[-20000:]).square().mean()))
    return min(errors)


def rail_inputs(points: Any, faces: Any, blocks: Any, length: float = 0.002) -> tuple[Any, Any]:
    """The inputs that the weights were trained on, and the envelope."""
    folded = points.abs()
    beyond = (folded[:, None] - blocks[0]).abs() - blocks[1]
    outside = beyond.clamp(min=0)
    to_blocks = outside.norm(dim=2) + beyond.amax(dim=2).clamp(max=0)
    depths = torch.cat([folded[:, faces[0]] - faces[1], to_blocks], dim=1) / length
    squares = beyond.square()
    to_edges = squares.sum(dim=2, keepdim=True) - squares + outside.square()
    edge = to_edges.flatten(1).amin(dim=1, keepdim=True).sqrt() / length
    decays = torch.cat([depths.abs(), edge, 4 * edge], dim=1).clamp(max=20)
    inputs = [torch.asinh(folded / length), torch.tanh(depths), torch.exp(-decays)]
    return torch.cat(inputs, dim=1), torch.tanh(points / (2 * length))


def evaluation_seconds(path: str, count: int) -> float:
    """It leaves out the error estimate and every check, which favours this side."""
    torch.set_num_threads(1)
    with h5py.File(path) as model:
        content = model["content"]
        layers = [torch.tensor(content[f"layer_{i}"][:]) for i in range(content.attrs["layers"])]
    weights = [(layer[:-1].contiguous(), layer[-1]) for layer in layers]
    signals = torch.randn(layers[-1].shape[1] // 3, 50)
    faces = torch.tensor([0, 0, 0, 0, 1, 1, 1, 2]), 0.05 * torch.rand(8)
    blocks = 0.02 * torch.rand(2, 3, 3)
    points = 0.03 * torch.randn(count, 3)
    times: list[float] = []
    while sum(times) < 1:
        start = time.perf_counter()
        with torch.inference_mode():
            values, envelope = rail_inputs(points, faces, blocks)
            values = torch.nn.functional.pad(values, (len(weights[0][0]) - values.shape[1], 0))
            for matrix, bias in weights[:-1]:
                values = torch.nn.functional.silu(torch.addmm(bias, values, matrix))
            values = torch.addmm(weights[-1][1], values, weights[-1][0]).view(count, 3, -1)
            (values * envelope[:, :, None]).matmul(signals)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


if __name__ == "__main__":
    torch.manual_seed(1)
    command, first, second = sys.argv[1:]
    if command == "evaluate":
        print(evaluation_seconds(first, int(second)))
    elif command == "step":
        print(points_per_second(int(first), int(second)))
    else:
        print(error_after(first, float(second)))
