from .authoring import ExerciseSet as ExerciseSet
from .checks import open_handout as open_handout
from .checks import open_practice as open_practice
from .widget import mark as mark
