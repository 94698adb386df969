"""The outline of a photograph's subject, by SAM 2.1. Saliency and faces say where to look."""

import cv2
import numpy as np
import torch

from ..picture import Mask, Pixels
from ..picture.colour import to_tensor
from ..picture.masks import parts
from ..picture.memo import remembered
from ..picture.resize import resize, within
from .faces import Face, face_mask, find_faces
from .models import HubModel, Network
from .saliency import saliency

SAM = HubModel("sam", "SAM 2.1 Tiny", "facebook/sam2.1-hiera-tiny", "Sam2Model", {"model_type": ("sam2", "sam2_video")})

_SIDE, _MASK_SIDE = 1024, 256  # The network takes and gives squares of these sizes.
_POINTS = 8  # This many points of the salient area are each tried as a prompt.
_BODY = np.array([(0, 0), (0, -0.5), (-0.6, 1.3), (0.6, 1.3), (0, 1.2)])  # A person's points, in faces from its middle.
_MOST_PEOPLE = 6  # The largest this many get a prompt of their own.
_SALIENT = 0.6  # An area is salient from this share of the highest saliency.
_EDGE_COST = 1.0  # A mask loses this much of its score for running along the picture's whole top and sides.
_FIRM = 2.0  # A mask is stable if it hardly changes when its threshold moves by this much. A ragged one does.
_ALIKE, _LESS_SURE = 0.75, 0.15  # A mask joins the best if they overlap by this much, and it is nearly as sure.
_LEAST_PART = 0.05  # A part or a hole smaller than this share of the largest part is a speck.
_SMOOTHING, _SOFTNESS = 2.0, 1.2  # The outline is smoothed over, and fades over, this many pixels at `_SIDE`.


@remembered
@torch.no_grad()
def find_subject(pixels: Pixels, network: Network) -> Mask:
    """A mask of the subject with a clean, soft edge, at a bounded size. It runs on the network's device."""
    size = (_MASK_SIDE, _MASK_SIDE)
    interest, faces = resize(saliency(pixels), size), find_faces(pixels)
    heads = face_mask(faces, size) > 0
    people = [_person(face) for face in faces]
    salient = (interest >= _SALIENT * interest.max()) | heads
    found = network(to_tensor(resize(pixels, (_SIDE, _SIDE))), **_prompts(salient, people[:_MOST_PEOPLE]))
    logits = found.pred_masks.flatten(0, 2).cpu().numpy()
    masks, confidence = logits > 0, found.iou_scores.flatten().cpu().numpy()
    on_edge = np.concatenate([masks[:, 0], masks[:, :, 0], masks[:, :, -1]], 1).mean(1)
    stability = (logits > _FIRM).sum((1, 2)) / ((logits > -_FIRM).sum((1, 2)) + 1)
    confidence = confidence + stability
    scores = _overlaps(masks, salient) + confidence - _EDGE_COST * on_edge
    # Everyone in a group belongs to the subject, so each person brings the best mask that holds them.
    holds = [masks[:, points[:, 1], points[:, 0]].sum(1) for points in people]
    chosen = [int((scores + holding).argmax()) for holding in holds] or [int(scores.argmax())]
    # A mask that nearly agrees may hold a part that saliency missed, such as a head or a tail.
    alike = np.any(
        [(_overlaps(masks, masks[one]) >= _ALIKE) & (confidence >= confidence[one] - _LESS_SURE) for one in chosen], 0
    )
    return _cleaned(resize(logits[alike].max(0), within(pixels, _SIDE).shape[1::-1]))


def _overlaps(masks: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Each mask's intersection over union with `other`."""
    return ((masks & other).sum((1, 2)) + 1) / ((masks | other).sum((1, 2)) + 1)


def _person(face: Face) -> np.ndarray:
    """[points, 2]: x and y on the mask of a face and of the chest below it. Without those, SAM takes the skin alone."""
    left, top, right, bottom = face.box
    points = ((left + right) / 2, (top + bottom) / 2) + _BODY * (right - left, bottom - top)
    return (points.clip(0, 1) * (_MASK_SIDE - 1)).astype(int)


def _prompts(salient: np.ndarray, people: list[np.ndarray]) -> dict[str, torch.Tensor]:
    """Points well inside the salient area, alone and all together, the area's box, and the points of each person."""
    room, points = cv2.distanceTransform(np.pad(salient, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1], []
    rows, columns = np.indices(room.shape)
    for _ in range(_POINTS):
        y, x = np.unravel_index(room.argmax(), room.shape)
        points.append((x, y))
        room = np.minimum(room, np.hypot(columns - x, rows - y) / 2)
    left, top, width, height = cv2.boundingRect(salient.view(np.uint8))
    prompts = [[point] for point in points] + [points[:3], points, *(person.tolist() for person in people)]
    prompts.append([(left, top), (left + width, top + height)])
    # A label of 1 is a point on the subject, 2 and 3 are a box's corners, and -10 is a point that is left out.
    at, labels = torch.zeros(len(prompts), _POINTS, 2), torch.full((len(prompts), _POINTS), -10)
    for index, prompt in enumerate(prompts):
        at[index, : len(prompt)], labels[index, : len(prompt)] = torch.tensor(prompt), 1
    labels[-1, :2] = torch.tensor([2, 3])
    return {"input_points": at[None] * (_SIDE / _MASK_SIDE), "input_labels": labels[None]}


def _cleaned(logits: np.ndarray) -> Mask:
    """The mask without specks or pinholes, and drawn in a little so that no fringe of the background stays."""
    mask = cv2.GaussianBlur(logits, (0, 0), _SMOOTHING) > 0
    for _ in ("parts", "holes"):
        labels, stats = parts(mask)
        areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(len(stats)) > 0)
        mask = ~(mask & (areas >= _LEAST_PART * min(areas.max(), np.count_nonzero(logits > 0)))[labels])
    return (2 * cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 2 * _SOFTNESS) - 1).clip(0, 0.9) / np.float32(0.9)
