"""What a column's heading suggests. Each pattern is matched whole.

No list of words is complete. So a heading that is in none of these proves nothing.
"""

import re

NUMBERING = re.compile(r"(?i)|#|id|idx|index|row|nr|no\.|unnamed: ?\d+")
ID = re.compile(
    r"(?i:#|id|idx|index|nr|no\.|timestamp|unnamed: ?\d+|.*[ _.-]id|id[ _.-].*)|.*[a-z]I[Dd]"
)
SAMPLE = re.compile(
    r"(?i)#?(sample|node|leaf|site|plot|station|document|subject|patient|respondent|student"
    r"|participant|year|month|week|day|date|run|batch|trial|fold)s?"
    r"([ _.-]?(id|no\.?|nr|num|number|name|code))?"
)
LABEL = re.compile(r"(?i)(name|label|code|group|class|species|animal|note|comment|remark)s?")
BIOM = re.compile(r"(?i)#(otu|asv|feature) ?id")
MOTHUR = ["label", "Group", "numOtus"]

COUNT = re.compile(
    r"(?i)(?!cum)(.*[ _.(-])?(counts?|cnt|freq|frequency|reads|votes|tally|abundance|occurrences)"
    r"([ _.)-].*)?|n|n[ _].+|number( of .+)?|observations|seen|0"  # pandas calls a column 0
)
SHARE = re.compile(r"(?i)(.*[ _.(-])?(percent\w*|pct|share|proportion|relative)([ _.)-].*)?|\D*%.*")
MEASURE = re.compile(  # perhaps qualified, and with a unit: water_depth, Temp (°C)
    r"(?i)((water|soil|air|mean|min|max|sampl(e|ing)|valid)[ _.-]?)?"
    r"(ph|depth|temp|temperature|salinity|elev|elevation|alt|altitude|lat|latitude|lon|lng"
    r"|longitude|easting|northing|slope|aspect|area|distance|moisture|humidity|rainfall"
    r"|precipitation|conductivity|oxygen|effort|duration|age|yr|doy|hour|time|rep|replicate"
    r"|transect|quadrat|block|visit|treatment|dose|richness|chapter|page|rank|score|percent|pct"
    r"|start|end|length|width|height|weight|size|var\d)"
    r"( ?[(\[].*|[ _.]+(.|[ckm]m|m2|ha|deg.*|p[ps].)\.?)?|%|cum(ulative.*)?"
)


def is_heading(text: str) -> bool:
    """Whether it is a usual heading for a column of labels, whatever they name."""
    return any(pattern.fullmatch(text) for pattern in (ID, SAMPLE, LABEL))
