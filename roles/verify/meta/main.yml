---
dependencies:
  - sprayguard.core.layout
