"""Words for backups, checks and PostgreSQL."""

from blueprints.wording.common import N_

MESSAGES = {
    # Opening the folder
    "folder_in_use": "A server or command is using %(folder)s. Stop it first. Nothing was changed.",
    "folder_in_maintenance": "A restore or a move is under way in %(folder)s. Wait for it to end.",
    "restore_unfinished": "A restore into %(folder)s was cut short. Run `buygate restore` again.",
    "database_is_backup": (
        "This database was taken out of a backup, and may predate purchases that happened. "
        "Put the backup back with `buygate restore FILE`."
    ),
    # Backups
    "backup_exists": "%(file)s exists, and is never overwritten. Choose a new name.",
    "backup_failed": "The backup %(file)s could not be made: %(reason)s.",
    "backup_unusable": "%(file)s is not a whole buygate backup: %(reason)s. Nothing was changed.",
    "restore_failed": "The restore stopped: %(reason)s. Mend that and run it again.",
    "database_damaged": N_("The database is damaged, so it was not copied: %(reason)s."),
    "backup_folder_unusable": N_("The folder for backups cannot be written: %(reason)s."),
    "no_room_for_backup": N_("Its disk is too full. A backup needs %(megabytes)s MB to be free."),
    "last_backup_failed": N_("The last backup failed."),
    "last_backup_damaged": N_("The newest backup is damaged."),
    "last_backup_old": N_("The last backup is more than a day old."),
    "backups_gone": N_("The backups are no longer in their folder."),
    "backup_under_way": N_("A backup is being made just now. Look again in a minute."),
    "use_pg_dump": (
        "This installation is on PostgreSQL. Back it up with pg_dump. To restore, stop every "
        "server, run pg_restore, and then run `buygate restore --in-place`."
    ),
    # The Settings page
    "not_every_project": N_("Only someone who owns every shop on this server can do this."),
    "not_at_the_machine": N_("These can be changed only at the computer that runs buygate."),
    "not_within": N_("Enter a whole number from %(least)s to %(most)s."),
    "not_a_full_path": N_("Give the folder's full path, beginning with its drive or with /."),
    "not_for_backups": N_("Choose a folder outside the one that buygate itself is in."),
    "setting_overridden": N_("Set where the server is started, as %(variable)s."),
    "settings_not_saved": N_(
        "The settings file cannot be written: %(reason)s. Nothing was changed."
    ),
    "settings_file_faulty": N_(
        "Someone has edited buygate.toml, and the server would not start with it. "
        "Nothing was changed; have them mend it first."
    ),
    # Erasing
    "one_scope": N_("Give one of these: a customer, a reference or a day."),
    "not_a_contact": N_("Give a whole phone number, or a recipient's name."),
    "erased": N_("Its address and note were erased. Copy it, and enter them again."),
    "day_not_come": N_("This day has not come yet."),
    # PostgreSQL
    "database_url_unreadable": (
        "The PostgreSQL address cannot be read. Percent-encode any marks in its password."
    ),
    "database_not_utf8": "The PostgreSQL database must be created with the encoding UTF8.",
    "nothing_to_move": "There is no SQLite database in %(folder)s.",
    "target_not_empty": "The PostgreSQL database has tables. Give an empty one; nothing was moved.",
    "move_failed": "The move stopped: %(reason)s. Mend that and run it again.",
    "move_unfinished": (
        "The move into this PostgreSQL database was cut short. "
        "Run `buygate move-to-postgres` again; if it refuses, start with an empty database."
    ),
    "database_moved": (
        "This SQLite database was moved to PostgreSQL, and never serves again. "
        "Set database_url to where it went."
    ),
    # Checks
    "faults_repairable": "The database has faults, which `buygate check --repair` can mend.",
    "faults_found": "The database has faults. Keep a copy of it, and restore a sound backup.",
    "file_damaged": "The file is damaged: %(reason)s.",
    "status_counts_wrong": "The stored count of tasks is wrong for: %(names)s.",
    "order_totals_wrong": "The stored counts of orders are wrong for these buyers: %(names)s.",
    "earnings_wrong": "The stored margin is wrong for the sale of: %(names)s.",
    "earning_totals_wrong": "The stored totals of sales and margin are wrong: %(names)s.",
    "refunds_disagree": "Something was refunded of an order that is not paid: %(names)s.",
    "parcels_disagree": "What is said of shipping does not fit the parcels of order: %(names)s.",
    "history_incomplete": "The history does not have one entry for each version: %(names)s.",
    "history_disagrees": "The status is not the one that the history leads to: %(names)s.",
    "batch_partial": "A batch does not add up to its authorizations. Start keys: %(names)s.",
    "import_partial": "An import does not have all the tasks that it made: %(names)s.",
    "product_disagrees": "The task's product is not the one that was sold: %(names)s.",
    "source_missing": "The product has a spare source but no source: %(names)s.",
    "tasks_outdated": "The task is not what its sale and source work out to: %(names)s.",
    "readiness_disagrees": "Whether the task can be authorized is recorded wrongly: %(names)s.",
    "shipments_disagree": "A shipments file has gained parcels since it was made: %(names)s.",
    "authorization_disagrees": "The status does not fit the open authorization: %(names)s.",
    "authorized_values_differ": "The task differs from what was authorized: %(names)s.",
    "permission_disagrees": "The permission to submit does not fit its authorization: %(names)s.",
    "attempt_disagrees": "The status does not fit the open attempt: %(names)s.",
    "orders_disagree": "The status does not fit the orders: %(names)s.",
    "order_number_missing": "An order's number is missing from its task: %(names)s.",
    "revisions_incomplete": "The command task lacks a revision, or has one too many: %(names)s.",
    "id_not_reserved": "The task's id is not reserved: %(names)s.",
    "task_missing": "An id is reserved for a task that is gone: %(names)s.",
    "created_out_of_order": "The task is dated before the one that precedes it: %(names)s.",
    "times_in_future": "Rows are dated in the future, if it is %(now)s now: %(tables)s.",
    "search_text_stale": "The search text does not fit the task: %(names)s.",
    "sale_disagrees": "A sale has no task, or cannot be found when its row comes: %(names)s.",
    "search_index_wrong": "The search index does not fit the tasks.",
}

LABELS = {
    "project.restored": N_("Restored from a backup"),
    "database.repaired": N_("Database repaired"),
    "customer": N_("Customer"),
    "task.erased": N_("Address and note erased"),
    "customers.erased": N_("Customers' data erased"),
    "before": N_("Created before"),
    "finished_tasks": N_("Finished tasks"),
    "backup.made": N_("Backup made"),
    "setting.changed": N_("Setting changed"),
    "setting": N_("Setting"),
    "was": N_("Was"),
    "now": N_("Now"),
    "phones": N_("Phones on the shop's Wi-Fi"),
    "phones.off": N_("Off"),
    "phones.auto": N_("On, at the address that buygate finds"),
    "backup_folder": N_("Folder for backups"),
    "backup_keep": N_("Days of backups to keep"),
    "max_task_quantity": N_("Largest quantity of one task"),
    "max_task_total": N_("Largest cap of one task"),
    "max_batch_total": N_("Largest total of one batch"),
    "authorization_ttl_seconds": N_("An authorization lasts"),
    "erase_after_days": N_("Days until a finished task is erased"),
    "faults": N_("Faults"),
}
