"""Requirements that have no written ID: the names of OpenSpec, and the numbers of Kiro and BMAD."""
