"""Words for requests, field rules and start-up."""


def N_(words: str) -> str:
    """Marks words for the translation catalog. Those unmarked reach the command line only."""
    return words


LIST_SEPARATOR = N_(", ")

MESSAGES = {
    # Requests
    "malformed": N_("The request is not in the expected form. Nothing was changed."),
    "not_utf8": N_("The request is not valid UTF-8. Nothing was changed."),
    "not_json": N_("This is not valid JSON in UTF-8."),
    "json_only": N_("Send this request as application/json."),
    "unknown_field": N_("This field is not known."),
    "wrong_value": N_("This value is not accepted: %(expected)s."),
    "repeated": N_("This is given more than once."),
    "bad_key": N_("The request's key is missing or malformed. Open the form again."),
    "bad_link": N_("This link or form is damaged. Open the page again."),
    "key_reused": N_(
        "This form or key was already sent with other values, so nothing was changed. "
        "Look at what the first one did before you try again."
    ),
    "changed_meanwhile": N_("Someone changed this meanwhile, so nothing was saved. Look again."),
    "not_found": N_("There is nothing here, or it is not yours to see."),
    "wrong_method": N_("This address does not take that kind of request."),
    "too_large": N_("The request is larger than %(limit)s KiB. Nothing was changed."),
    "unknown_host": "This host name is not trusted. Set public_url to serve it.",
    "busy": N_("The database is busy. Nothing was changed; try again in a moment."),
    "storage_fault": N_(
        "The database could not be read or written; its disk may be full. "
        "Try again, and tell whoever runs this server if it goes on."
    ),
    "line_full": N_(
        "Too many imports or downloads are waiting. Nothing was changed; try again in a minute."
    ),
    "no_room_for_download": N_(
        "The server has no room to make this file. Download less at a time, "
        "and tell whoever runs this server."
    ),
    "client_left": "The connection was closed before the answer was ready.",
    "internal_error": N_(
        "Something went wrong on our side. The server's log has the details under %(request_id)s."
    ),
    # Fields
    "invalid_fields": N_("Some values need another look. Nothing was changed."),
    "required": N_("Fill this in."),
    "too_long": N_("Use at most %(limit)s characters; this has %(length)s."),
    "unreadable_character": N_("This holds a control character or a garbled one. Type it again."),
    "unknown_choice": N_("Choose one of the options offered."),
    "not_a_date": N_("Enter a real date, such as 2026-08-04."),
    "not_a_time": N_("Enter a date and time, such as 2026-08-04 18:30."),
    "days_reversed": N_("The last day is before the first."),
    "not_an_amount": N_("Enter an amount in yuan, such as 19.90."),
    "too_many_decimals": N_("Use at most two decimals, such as 19.90."),
    "not_positive": N_("Enter more than zero."),
    "number_too_large": N_("Enter at most %(limit)s."),
    "bad_id": N_(
        "Use 1 to 64 letters, digits, dots, hyphens or underscores, not starting with a mark."
    ),
    # Start-up
    "folder_unusable": "The data folder %(folder)s cannot be used: %(reason)s.",
    "settings_unreadable": "%(file)s is not valid TOML in UTF-8: %(reason)s.",
    "setting_unknown": ("Unknown setting %(name)s, in buygate.toml or as %(variable)s."),
    "setting_missing": "The setting %(name)s is required. Add it to %(file)s.",
    "setting_invalid": "The setting %(name)s must be %(expected)s.",
    "secret_key_short": "%(file)s must hold a random key of at least 32 characters.",
    "secret_key_differs": (
        "Servers that share a database must share a key. Copy the first server's to %(file)s."
    ),
    "database_unusable": "The database cannot be opened: %(reason)s.",
    "database_not_ours": "The database is not buygate's. It was left untouched.",
    "database_newer": (
        "The database was written by a newer buygate. It was left untouched; upgrade to open it."
    ),
    "sqlite_too_old": (
        "buygate needs SQLite %(needed)s or newer, and this Python has %(found)s. "
        "Use a Python that brings its own SQLite, such as uv's or conda's."
    ),
    "postgres_driver_missing": "database_url needs buygate installed with its extra `postgres`.",
    "cannot_listen": "Cannot listen on %(address)s: %(reason)s. Another --port may be free.",
    "still_starting": "Another buygate is still starting on %(folder)s. Look at its window.",
    "phones_or_public_url": N_(
        "With public_url, phones are paired at that address. Leave phones off."
    ),
    "setting_backslash": (
        "In %(file)s, a backslash between double quotes is an escape. "
        "Use single quotes: backup_folder = '%(value)s'"
    ),
    "public_url_needed": (
        "%(host)s is open to other machines. Set public_url to the address that they will use, "
        "and trusted_proxy to the proxy that gives it HTTPS."
    ),
    "trusted_proxy_needed": (
        "public_url is HTTPS, which a proxy provides. Set trusted_proxy to its IP address."
    ),
}

LABELS = {
    "keyword": N_("Search"),
    "status": N_("Status"),
    "created_from": N_("From"),
    "created_to": N_("To"),
    "per_page": N_("Rows"),
    "name": N_("Name"),
}
