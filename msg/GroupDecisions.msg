# One decision for each signal group that map regions have named lately.
int64[] groups        # the governing one first
Decision[] decisions  # one for each of groups
