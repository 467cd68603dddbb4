"""The exact files that the playground's runtime is made from."""

from dataclasses import dataclass

PYTHON_VERSION = "3.14"  # Pyodide's
_WASM = "pyemscripten_2026_0_wasm32"


@dataclass(frozen=True)
class Pin:
    name: str
    version: str
    sha256: str
    platform: str = _WASM  # that pip is asked for; a pure Python wheel suits any


PYODIDE = Pin("pyodide", "314.0.8", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb")  # from npm
WHEELS = (
    Pin("numpy", "2.6.0rc1", "e716de8a724cf127b8a0accf200d13cc1f985021dfa99894085ea60c16755da8"),
    Pin("python-calamine", "0.12.0", "5ecb19e9637f41008c670023bf54615478f03dc78a356f096ed91fca21ddb603"),
    Pin("jinja2", "3.1.6", "85ece4451f492d0c13c5dd7c13a64681a86afae63a5f347908daf103ce6d2f67"),
    Pin("xlsxwriter", "3.3.7", "84de3a3305e003b4d5a8dfaa48af9b62dc0f3c8a216bda967d032e9e6ec738ae"),
    Pin("openpyxl", "3.1.5", "5282c12b107bffeef825f4617dc029afaf41d0ea60823bbb665ef3079dc79de2"),
    Pin("et-xmlfile", "2.0.0", "7a91720bc756843502c3b7504c77b8fe44217c85c537d85037f0f536151b2caa"),
    Pin("xlrd", "2.0.2", "ea762c3d29f4cca48d82df517b6d89fbce4db3107f9d78713e48cd321d5c9aa9"),
    # It has no wheel for WebAssembly, but the .py files of any other wheel work without their compiled part.
    Pin(
        "markupsafe",
        "3.0.4",
        "a8e9f292fcda89b324f2f5c91d13f1424a153e40fc2756f38ee23b15835ff300",
        platform="manylinux_2_17_x86_64",
    ),
)
