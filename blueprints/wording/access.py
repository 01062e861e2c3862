"""Words for people, credentials and the audit log."""

from blueprints.wording.common import N_

MESSAGES = {
    "not_signed_in": N_("You are not signed in, or your session has ended."),
    "token_needed": N_("This needs a valid Bearer token of the right kind."),
    "credential_ended": N_("Your sign-in or token has just ended. Nothing was changed."),
    "access_changed": N_("Your access changed just now. Nothing was changed; try again."),
    "bad_csrf_token": N_("This page is out of date. Nothing was changed; reload it and try again."),
    "role_too_low": N_("This needs the role %(role)s. Nothing was changed."),
    "session_only": N_("Only someone signed in with a browser can authorize purchases."),
    "wrong_password": N_("The username or password is wrong."),
    "current_password_wrong": N_("This is not your current password."),
    "passwords_differ": N_("The two passwords differ."),
    "no_access": N_("This account has no access. Ask the shop's owner."),
    "too_many_tries": N_("Too many failed tries from here. Try again in %(minutes)s min."),
    "setup_closed": N_("This set-up link is wrong, or has been used. Sign in instead."),
    "bad_username": N_("Use letters, digits, dots, hyphens, underscores or @, with no spaces."),
    "password_length": N_("Use %(least)s to %(most)s characters."),
    "username_taken": N_("The username %(name)s is not available."),
    "no_such_user": N_("There is no user %(name)s."),
    "user_disabled": N_("The account %(name)s is disabled."),
    "not_a_member": N_("%(name)s has no role in this project."),
    "last_owner": N_("%(name)s is a project's last owner. Make someone else an owner first."),
    "account_shared": N_("Only whoever runs this server can reset the password of %(name)s."),
    "no_such_project": "There is no project %(name)s.",
    "project_exists": "The project %(name)s exists already.",
    "device_name_taken": N_("A device is already called %(name)s."),
    "no_such_device": "There is no device %(name)s.",
    "no_such_token": "There is no token %(name)s.",
    "secret_shown_once": N_(
        "This token was already made, and cannot be shown again. "
        "If you did not copy it, revoke it and make another."
    ),
    "token_days": N_("A token lasts from 1 to %(limit)s days."),
    "task_id_taken": N_("Another task has this id."),
}

LABELS = {
    "buyer": N_("Buyer"),
    "viewer": N_("Viewer"),
    "clerk": N_("Clerk"),
    "admin": N_("Admin"),
    "owner": N_("Owner"),
    "username": N_("Username"),
    "password": N_("Password"),
    "password_again": N_("Password again"),
    "current_password": N_("Current password"),
    "role": N_("Role"),
    "old_role": N_("Former role"),
    "days": N_("Days until it expires"),
    "actor": N_("Person or device"),
    "action": N_("Action"),
    # How an event was made.
    "via.token": N_("API token"),
    "via.device": N_("device"),
    "via.cli": N_("command line"),
    "via.system": N_("system"),
    # Audit actions
    "session.started": N_("Signed in"),
    "session.ended": N_("Session ended"),
    "token.created": N_("API token created"),
    "token.revoked": N_("API token revoked"),
    "device.added": N_("Device added"),
    "device.token_replaced": N_("Device's token replaced"),
    "device.revoked": N_("Device revoked"),
    "user.added": N_("Person added"),
    "user.disabled": N_("Account disabled"),
    "user.enabled": N_("Account enabled"),
    "user.role_changed": N_("Role changed"),
    "user.password_changed": N_("Password changed"),
    "project.added": N_("Project added"),
}
