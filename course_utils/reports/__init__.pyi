from .feature_summary import feature_answer as feature_answer
from .features import feature_sections as feature_sections
from .hedges import hedge_sections as hedge_sections
from .page import Picture as Picture
from .page import Section as Section
from .page import write_page as write_page
from .peers import peer_sections as peer_sections
from .regimes import regime_sections as regime_sections
