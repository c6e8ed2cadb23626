public class StaticResources {
    // The Ids that loaded rows got, by what their files called them.
    static Map<String, Id> loadedIds = new Map<String, Id>();

    static Blob body(String name) {
        String query = 'SELECT Body FROM StaticResource WHERE Name = :name';
        List<SObject> found = (List<SObject>) Database.Store.open().run(query, new Map<String, Object>{ 'name' => name });
        if (found.isEmpty()) {
            throw new NullPointerException('Static Resource not found: ' + name);
        }
        if (found[0].get('Body') == null) {
            Internal.unsupported('the content of ' + name + ', a static resource that is not one file');
        }
        return (Blob) found[0].get('Body');
    }

    static List<SObject> load(SObjectType kind, String name) {
        List<List<String>> rows = readCsv(body(name).toString());
        List<String> header = rows.remove(0), aliases = new List<String>();
        Map<String, SObjectField> fields = kind.getDescribe().fields.getMap();
        List<Object> values = new List<Object>();
        for (List<String> row : rows) {
            Map<String, String> cells = new Map<String, String>();
            for (Integer i = 0; i < header.size(); i++) {
                DescribeFieldResult field = fields.get(header[i].trim())?.getDescribe();
                if (field == null) {
                    Internal.unsupported('the field ' + kind + '.' + header[i]);
                }
                String cell = field.getType() == DisplayType.DATETIME ? row[i].replace(' ', 'T') : row[i];
                Id linked = field.getType() == DisplayType.REFERENCE ? loadedIds.get(cell) : null;
                cells.put(field.getName(), cell == '' ? null : (String) linked ?? cell);
            }
            aliases.add(cells.remove('Id'));
            values.add(cells);
        }
        List<SObject> records = (List<SObject>) JSON.deserialize(JSON.serialize(values), Type.forName('List<Schema.' + kind + '>'));
        insert records;
        for (Integer i = 0; i < records.size(); i++) {
            loadedIds.put(aliases[i], records[i].Id);
        }
        return records;
    }
}
