"""Sphinx's settings. The sources are those that contents.py gathers."""

from epigap import __version__

project = "epigap"
release = __version__
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "docs.book.extension",
    "docs.book.search",
]
smartquotes = False  # it would turn --seed into a dash
highlight_language = "text"

nb_execution_mode = "off"
myst_enable_extensions = ["amsmath", "dollarmath", "html_image"]
myst_dmath_double_inline = True
myst_all_links_external = True  # extension.py resolves them, and build.py checks them

default_role = "literal"
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "none"  # NumPy's ArrayLike alone fills a screen
napoleon_google_docstring = False  # ours have SciPy's sections
napoleon_use_rtype = False
add_module_names = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
pygments_dark_style = "github-dark"
html_title = "epigap"
html_math_renderer = "mathml"
html_static_path = ["book.css", "search.js"]
html_css_files = ["book.css"]
html_copy_source = False
html_use_index = False
html_domain_indices = False
html_show_copyright = False
