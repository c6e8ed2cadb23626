// What a record knows besides its fields.
public class RecordNotes {
    static Map<Integer, RecordNotes> byAddress = new Map<Integer, RecordNotes>();

    // Holding it keeps its address from going to another record.
    SObject record;
    public SObject source;
    public Database.DMLOptions options;
    public List<Database.Error> errors = new List<Database.Error>();

    public static RecordNotes find(SObject record) {
        return byAddress.get(Internal.address(record));
    }

    public static RecordNotes of(SObject record) {
        RecordNotes notes = find(record);
        if (notes == null) {
            notes = new RecordNotes();
            notes.record = record;
            byAddress.put(Internal.address(record), notes);
        }
        return notes;
    }
}
