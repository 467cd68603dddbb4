"""Reads what a trace shows in a notebook."""

import gzip
import re
from base64 import b64decode

import lxml.html


def lesson_of(trace):
    """The page that its script puts in a frame."""
    packed = re.search('data-boost-tracer="([^"]*)"', trace._repr_html_())[1]
    return gzip.decompress(b64decode(packed)).decode()


def text_of(html):
    tree = lxml.html.fromstring(html)
    for element in list(tree.iter("script", "style")):
        element.drop_tree()
    return tree.text_content()
