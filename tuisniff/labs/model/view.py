"""The model lab's view, for patterns that are pictures and for those that are points."""

from typing import Any

from tuisniff.core.state import State
from tuisniff.drawing.canvas import Canvas
from tuisniff.labkit.plane.cloud import preview_cloud
from tuisniff.labkit.sources.cloud import CloudSource, is_cloud
from tuisniff.labs.model.lab import ModelLab
from tuisniff.labs.model.panes import ModelPanes
from tuisniff.labs.model.plane_view import ModelPlanePanes


class ModelView(ModelPanes):
    """For a lab whose patterns are points, constructing one gives a `ModelPlaneView`."""

    def __new__(cls, lab: ModelLab, *arguments: Any) -> "ModelView":
        return super().__new__(ModelPlaneView if isinstance(lab.source, CloudSource) else cls)

    @classmethod
    def preview(cls, canvas: Canvas, data: State) -> str:
        """Paint the patterns or points of some data that the user may open, and return a caption."""
        if is_cloud(data, data["patterns"][0].size):
            return preview_cloud(canvas, data)
        return super().preview(canvas, data)


class ModelPlaneView(ModelPlanePanes, ModelView):
    """What `ModelView` makes for a lab whose patterns are points."""
