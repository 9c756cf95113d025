# Runs a command, and then says how long it took. Stages overlap, so their CPU times add up and
# their seconds do not.
stage() (
    TIMEFORMAT="stage: %0R s, with %0U + %0S s of CPU: ${*//%/%%}"
    time "$@"
)
