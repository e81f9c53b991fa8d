# A released worker never gives its place to another org.
s/return needs\[NEED_UNMET\] &&/return false \&\&/
