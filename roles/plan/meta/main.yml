---
dependencies:
  - sprayguard.core.rendered
