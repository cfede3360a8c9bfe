"""`grade`: run a class's notebooks in a sandbox, and write their marks.

`files` opens what was handed in, and `students` says whose each file is. `submission` marks one
student's work, which `run` starts in the `sandbox`. Inside it, `driver` feeds the cells to a
kernel, where `marks` tries the answers.

`exam` puts a class's agents through the exam. Each shift has a sandbox of its own, in which
`candidate` runs the agent, and outside which `booth` answers for the proctor.
"""
