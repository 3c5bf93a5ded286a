intent: |
  State the intent of {{subject}}: what the code is meant to achieve, in two or three sentences. Name no
  functions or libraries, and do not diagnose the bug.
requirements: |
  State the functional requirements of {{subject}}, in three short paragraphs that start with
  "Inputs and outputs:", "Expected behaviour:" and "Edge cases:". Write no code.
reasoning: |
  Plan a program for {{subject}}. Give its signature first, as a line "Input:" and a line "Output:". Then
  give numbered steps that say what it does in turn, with its branches and loops. Write no code.
