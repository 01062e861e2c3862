"""Words for the local console."""

from blueprints.wording.common import N_

MESSAGES = {
    # Definitions
    "path_not_absolute": N_("Give the program's full path, such as /usr/bin/python3."),
    "too_many_items": N_("Give at most %(limit)s of these."),
    "label_unnamed": N_("Every label needs a name."),
    "purchase_always_enabled": N_("A purchase cannot be disabled. Cancel its draft instead."),
    "purchase_has_no_labels": N_("A purchase takes no labels."),
    "kind_differs": N_("A task of the other kind has this id. Nothing was changed."),
    "revision_differs": N_(
        "The task is not at the revision that you expected. Nothing was changed; look at it again."
    ),
    # Proof of presence
    "local_presence_required": N_(
        "Read console-presence/%(proofFileName)s in the server's data folder, and within two "
        "minutes repeat this request with its line in the header X-Local-Presence-Proof."
    ),
    "local_presence_rejected": N_(
        "The proof is wrong, too late, or for another request. Nothing was changed."
    ),
    "proof_mistyped": N_("This is not the line in the file. Copy the whole line again."),
    "local_presence_full": N_(
        "%(limit)s proofs are already waiting to be used. Try again in %(retry_after)s seconds."
    ),
    "local_presence_unavailable": N_(
        "The folder console-presence is not private or cannot be written, so no proof counts. "
        "Nothing was changed. The server's log has the reason."
    ),
    # Runs
    "no_such_run": N_("There is no such run."),
    "not_a_command": N_("This task is a purchase. Only a command task can be run."),
    "task_disabled": N_("This task is disabled, so it was not started."),
    "already_running": N_("This task is already running."),
    "program_still_alive": N_(
        "A process from an earlier run of this task is still alive. "
        "End it on the server, then try again."
    ),
    "too_many_runs": N_("%(limit)s runs are already under way. Wait for one to end."),
    "run_storage_fault": N_(
        "The run was not started, because its files could not be made. "
        "The server's log has the reason."
    ),
    # Start-up
    "console_needs_sqlite": (
        "The profile %(profile)s cannot be used with database_url: a proof of presence is the "
        "authority of one machine, and a PostgreSQL database is shared by several."
    ),
    "console_needs_posix": (
        "The profile %(profile)s needs POSIX file ownership to keep proofs of presence private, "
        "and this system or the data folder's disk does not have it."
    ),
}

LABELS = {
    # Fields
    "taskId": N_("Task ID"),
    "description": N_("Description"),
    "spec.file": N_("Program file"),
    "spec.args": N_("Arguments"),
    "proof": N_("Proof"),
    # Audit details and outcomes
    "command": N_("Command task"),
    "revision": N_("Revision"),
    "run": N_("Run ID"),
    "assurance": N_("Assurance"),
    "local_console": N_("At the server itself"),
    "authorization_id": N_("Ticket"),
    "unaudited_guesses": N_("Earlier wrong proofs, not listed"),
    "approval_required": N_("Approval required"),
    "authentication_rejected": N_("Rejected"),
    # Audit actions
    "local_presence_required": N_("Proof of presence asked for"),
    "local_presence_rejected": N_("Wrong proof of presence"),
    "command.created": N_("Command task created"),
    "command.revised": N_("Command task revised"),
    "run.started": N_("Run started"),
    "run.cancel_requested": N_("Run asked to cancel"),
    "run.succeeded": N_("Run succeeded"),
    "run.failed": N_("Run failed"),
    "run.canceled": N_("Run canceled"),
    "run.timed_out": N_("Run timed out"),
    "run.stopped": N_("Run stopped with the server"),
    "run.lost": N_("Run lost when the server died"),
    # A run's other events
    "run.could_not_start": N_("The program could not be started"),
    "run.signal_sent": N_("Signal sent to its processes"),
    # States of runs
    "run.RUNNING": N_("Running"),
    "run.SUCCEEDED": N_("Succeeded"),
    "run.FAILED": N_("Failed"),
    "run.CANCELED": N_("Canceled"),
    "run.TIMED_OUT": N_("Timed out"),
    "run.STOPPED": N_("Stopped"),
    "run.LOST": N_("Lost"),
}
