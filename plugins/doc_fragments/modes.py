class ModuleDocFragment:
    DOCUMENTATION = """
options: {}
attributes:
  check_mode: {description: Changes nothing on a node., support: full}
  diff_mode: {description: Shows no diff., support: none}
"""

    NO_CHECK = """
options: {}
attributes:
  check_mode: {description: Is skipped., support: none}
  diff_mode: {description: Shows no diff., support: none}
"""
