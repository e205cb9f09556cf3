import numpy as np
import pytest
from PIL import ImageFont

from ecs_game import InputError
from ecs_game.drawing import Assets, Font, Look, Texts, paint
from ecs_game.view.asset_check import check_files
from ecs_game.view.rendering import lettering
from ecs_game.view.rendering.camera import Camera


@pytest.fixture
def world(world, tmp_path):
    for name in "own", "heavy", "other":
        (tmp_path / f"{name}.ttf").write_bytes(ImageFont.load_default(10).font_bytes)
    world.declare(Assets(tmp_path))
    return world


def write(world, canvas):
    canvas.screen.text(["plain", "bold"], 50, 50, 20, bold=[False, True])
    canvas.screen.text("named", 50, 50, 20, font="other.ttf")
    canvas.button("button", 0, 0, 100, 40)


def test_looks_write_in_the_declared_font_and_the_view_in_its_own(world):
    world.declare(Font("own.ttf", bold="heavy.ttf"))
    world.declare(Look(write))
    (screen := paint(world).screen).text("the view's", 0, 0, 10)
    assert screen.drawn(Texts).font == ["own.ttf", "heavy.ttf", "other.ttf", "own.ttf", None]


@pytest.mark.parametrize("crisp", [False, True])
def test_the_letters_are_the_fonts_and_a_crisp_one_has_no_grey(world, tmp_path, crisp):
    world.declare(Font("own.ttf", crisp=crisp))
    world.declare(Look(write))
    texts = paint(world).screen.drawn(Texts)
    inscription = lettering.placed(texts, Camera(x=100, y=100, scale=1, width=200, height=200))[0][
        0
    ]
    pixels = np.asarray(lettering.lettered(inscription))
    width = ImageFont.truetype(tmp_path / "own.ttf", 20).getlength("plain", "1" if crisp else "")
    assert (pixels.shape[1], len(np.unique(pixels)) == 2) == (round(width) + 12, crisp)


def test_a_missing_or_damaged_font_is_named_before_the_run(world, tmp_path):
    world.declare(Font("own.ttf", bold="heavvy.ttf"))
    with pytest.raises(InputError, match=r"'heavvy.ttf': no such file.*heavy.ttf"):
        check_files(world)
    (tmp_path / "own.ttf").write_text("not a font")
    with pytest.raises(InputError, match=r"own.ttf: is not a TrueType or OpenType font"):
        check_files(world)
