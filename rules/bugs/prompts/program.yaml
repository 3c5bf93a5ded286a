buggy: |
  Write a short, complete Python program that shows the asker's bug. Keep the asker's mistake, and do not
  fix it. If the mistake raises an exception, let it end the program.
patched: |
  Write the buggy program again with the answer's fix applied. Keep its data and its prints, and change
  no more than the fix needs. It has to exit without an error.
rules: |
  It runs alone, with no network, screen, keyboard or files. Make up small data in the program, and fix
  every random seed. Put the value that the bug affects in a variable named result, and print it.
form: |
  Reply with a line for the version of Python, a line for the packages from PyPI, and one block of code:

  Python: 3.11
  Requirements: numpy==1.26.4
  ```python
  the program
  ```
# For reviewing programs that come with the data, which were not written to the rules above.
given_buggy: Write a complete Python program that shows the asker's bug.
given_patched: Write a complete Python program that shows the answer's fix.
