// One record on its way through a DML statement.
public virtual class DmlRow {
    // The program's own record.
    SObject given;
    // Insert, Update, Delete or Undelete. An upsert gives each row one of the first two.
    DmlAction action;
    Id key;
    // The stored row before the statement. Null for an insert.
    SObject old;
    // The row as it will be stored, and once it is saved, as it was stored.
    SObject staged;
    // A row with an error takes no further part.
    List<Error> errors = new List<Error>();

    public DmlRow(DmlAction action, SObject given) {
        this.action = action;
        this.given = given;
        key = given.Id;
    }

    public void refuse(StatusCode code, String message) {
        errors.add(new Error(code, message, new List<String>()));
    }

    // Deletes or undeletes the stored row.
    public virtual void setDeleted(Store org) {
        String restriction = action == DmlAction.Delete ? org.restriction(old) : null;
        if (restriction == null) {
            org.setDeleted(old, action == DmlAction.Delete);
        } else {
            refuse(StatusCode.DELETE_FAILED, restriction);
        }
    }

    // The rows that have this action and no error.
    public static List<DmlRow> pending(List<DmlRow> rows, DmlAction action) {
        List<DmlRow> kept = new List<DmlRow>();
        for (DmlRow each : rows) {
            if (each.action === action && each.errors.isEmpty()) {
                kept.add(each);
            }
        }
        return kept;
    }
}
