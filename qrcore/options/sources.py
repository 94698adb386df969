"""The options that name further inputs, and say what to protect in the picture."""

from .declare import Option

KEEP = Option("keep", None, "A mask of any size. Where it is white, no pixel changes.", metavar="FILE")
ERASE = Option(
    "erase",
    None,
    "A mask painted on the result. Where it is white, the code is taken out, and nothing else moves.",
    metavar="FILE",
)
SUBJECT = Option("subject", None, "A mask of any size that is white on the subject.", metavar="FILE")
PRIORITY = Option(
    "priority", None, "A mask or depth map of any size. The whiter an area is, the less it changes.", metavar="FILE"
)
ESTIMATOR = Option(
    "estimator",
    None,
    "How the subject is found when no priority is given. depth and sam need a model.",
    choices=("saliency", "centre", "depth", "sam"),
)
DEPTH_MODEL = Option(
    "depth_model", None, "The depth estimator's model. It is downloaded if this is not given.", metavar="FOLDER"
)
SAM_MODEL = Option(
    "sam_model", None, "SAM 2.1, which finds a subject. It is downloaded if this is not given.", metavar="FOLDER"
)
STYLE = Option("style", None, "A picture whose colours and strokes the result takes on.", metavar="FILE")
VGG = Option(
    "vgg", None, "VGG-16, which method wu and a style need. It is downloaded if this is not given.", metavar="FOLDER"
)
EXTEND = Option(
    "extend",
    True,
    "On, a border is added where the picture has no room for the quiet zone. Off, the result has the picture's size.",
    choices=(False, True),
)
