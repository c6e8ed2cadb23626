public class RecycleBin {
    // As on the platform, ALL ROWS still finds the records, but nothing can bring them back.
    public static List<EmptyRecycleBinResult> empty(List<SObject> records) {
        if (records.isEmpty()) {
            throw new InvalidParameterValueException('emptyRecycleBin called with empty collection of sobjects/ids');
        }
        Store.countDml(records.size());
        Store org = Store.open();
        List<DmlRow> rows = new List<DmlRow>();
        for (SObject record : records) {
            DmlRow each = new DmlRow(DmlAction.Delete, record);
            SObject stored = org.find(record.getSObjectType(), record.Id);
            if (org.isInBin(stored)) {
                org.purge(stored);
            } else {
                each.refuse(StatusCode.INVALID_ID_FIELD, 'invalid record id; no recycle bin entry found');
            }
            rows.add(each);
        }
        return (List<EmptyRecycleBinResult>) Result.of(rows, records, EmptyRecycleBinResult.class);
    }
}
