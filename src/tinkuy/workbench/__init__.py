"""Where speakers correct, rate and contribute: the web app, and the review jobs behind it."""

from tinkuy.workbench import review as review
