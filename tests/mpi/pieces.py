"""Cuts a grid among the ranks in the ways that readers and filters do. On one rank a cut gives the whole."""

import itertools

import numpy as np
import pv
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import (
    vtkDataSetAttributes,
    vtkNonOverlappingAMR,
    vtkPartitionedDataSet,
    vtkUniformGrid,
)
from vtkmodules.vtkCommonExecutionModel import vtkExtentTranslator
from vtkmodules.vtkFiltersCore import vtkAppendFilter
from vtkmodules.vtkParallelCore import vtkMultiProcessController

RANK = vtkMultiProcessController.GetGlobalController().GetLocalProcessId()
RANKS = vtkMultiProcessController.GetGlobalController().GetNumberOfProcesses()
LAST = RANK == RANKS - 1


def cropped(whole, extent):
    part = whole.NewInstance()
    part.DeepCopy(whole)
    part.Crop(extent)
    return part


def extent_of(whole, ghosts=0):
    translator = vtkExtentTranslator()
    translator.SetWholeExtent(whole.GetExtent())
    translator.SetPiece(RANK)
    translator.SetNumberOfPieces(RANKS)
    translator.SetGhostLevel(ghosts)
    return list(translator.GetExtent()) if translator.PieceToExtent() else None


def blocks(whole):
    """As ParaView cuts it."""
    return cropped(whole, extent_of(whole)) if extent_of(whole) else whole.NewInstance()


def uneven(whole, axis=0):
    """Against the order of the ranks. The last has one layer of cells; of 3 or more, rank 0 has none."""
    extent = list(whole.GetExtent())
    low, high = extent[2 * axis : 2 * axis + 2]
    cuts = [low, low + 1, (low + 2 * high) // 3][: RANKS - (RANKS > 2)] + [high]
    index = RANKS - 1 - RANK
    if index + 1 >= len(cuts):
        return whole.NewInstance()
    extent[2 * axis : 2 * axis + 2] = cuts[index : index + 2]
    return cropped(whole, extent)


def last_alone(whole):
    return whole if LAST else whole.NewInstance()


def copies(whole):
    return whole


def ghosts(whole):
    """Two layers, whose values are wrong, as a filter that takes differences leaves them."""
    part = cropped(whole, extent_of(whole, 2))
    part.GenerateGhostArray(extent_of(whole))
    for arrays in (part.GetPointData(), part.GetCellData()):
        flags = arrays.GetArray(vtkDataSetAttributes.GhostArrayName())
        for array in map(arrays.GetArray, range(arrays.GetNumberOfArrays() if flags else 0)):
            if array is not flags:
                vtk_to_numpy(array)[vtk_to_numpy(flags) > 0] = 77
    return part


def one_block(whole):
    """A multiblock whose one block is cut along y, as PLOT3D's reader may."""
    return pv.multiblock([uneven(whole, 1)])


def partitions(whole):
    """Each rank lists only its own, and the last rank has two."""
    data, part = vtkPartitionedDataSet(), blocks(whole)
    x0, x1, *rest = part.GetExtent()
    for cut in [(x0, x0 + 2), (x0 + 2, x1)] if LAST else [(x0, x1)]:
        data.SetPartition(data.GetNumberOfPartitions(), cropped(part, [*cut, *rest]))
    return data


def levels(*images):
    """AMR of one block a level, the coarsest on the last rank and the others on the first."""
    data = vtkNonOverlappingAMR()
    data.Initialize(len(images), [1] * len(images))
    for level, image in enumerate(images):
        if LAST if level == 0 else RANK == 0:
            block = vtkUniformGrid()
            block.ShallowCopy(image)
            data.SetDataSet(level, 0, block)
    return data


def dealt(parts):
    """A multiblock, dealt out to the ranks; of 3 or more, rank 0 gets nothing."""
    first = int(RANKS > 2)
    return pv.multiblock(part if first + i % (RANKS - first) == RANK else None for i, part in enumerate(parts))


def tiles(whole):
    low, high = np.reshape(whole.GetExtent(), (3, 2)).T
    halves = [[(a, (a + 2 * b) // 3), ((a + 2 * b) // 3, b)] for a, b in zip(low, high, strict=True)]
    return dealt([cropped(whole, [*x, *y, *z]) for x, y, z in itertools.product(*halves)][::-1])


def unstructured(part):
    merge = vtkAppendFilter()
    merge.SetInputData(part)
    merge.Update()
    return merge.GetOutput()


def source(whole, cut=blocks):
    producer = pv.simple.PVTrivialProducer()
    part = cut(whole)
    if hasattr(part, "GetExtent"):
        producer.WholeExtent = whole.GetExtent()
    producer.GetClientSideObject().SetOutput(part)
    producer.UpdatePipeline()
    return producer
