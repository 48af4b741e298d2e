"""`python -m engines.nars.opennars` fetches the jars."""

import sys

from engines.base import Unavailable
from engines.nars.opennars.jars import fetch

try:
    print(f"OpenNARS is in {fetch()}")
except Unavailable as error:
    sys.exit(str(error))
