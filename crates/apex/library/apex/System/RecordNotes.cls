// What a record knows besides its fields.
public class RecordNotes {
    // With no hash code, a record is found by its identity.
    static Map<Object, RecordNotes> byRecord = new Map<Object, RecordNotes>();

    public SObject source;
    public Database.DMLOptions options;
    public List<Database.Error> errors = new List<Database.Error>();

    public static RecordNotes find(SObject record) {
        return (RecordNotes) Internal.getHashed(byRecord, record, null);
    }

    public static RecordNotes of(SObject record) {
        RecordNotes notes = find(record);
        if (notes == null) {
            notes = new RecordNotes();
            Internal.putHashed(byRecord, record, null, notes);
        }
        return notes;
    }
}
