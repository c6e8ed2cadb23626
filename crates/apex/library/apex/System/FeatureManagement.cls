global class FeatureManagement {
    // The parameters that this run has set, by their type and name.
    static Map<String, Object> changed = new Map<String, Object>();

    global static Boolean checkPermission(String name) {
        return Database.Store.open().hasCustomPermission(name);
    }

    global static Boolean checkPackageBooleanValue(String name) {
        return (Boolean) changed.get(keyOf('Boolean', name)) ?? Boolean.valueOf(declared(keyOf('Boolean', name)));
    }

    global static Date checkPackageDateValue(String name) {
        String text = declared(keyOf('Date', name));
        return (Date) changed.get(keyOf('Date', name)) ?? (text == '' ? null : Date.valueOf(text));
    }

    global static Integer checkPackageIntegerValue(String name) {
        String text = declared(keyOf('Integer', name));
        return (Integer) changed.get(keyOf('Integer', name)) ?? (text == '' ? null : Integer.valueOf(text));
    }

    global static void setPackageBooleanValue(String name, Boolean value) {
        changed.put(keyOf('Boolean', name), value);
    }

    global static void setPackageDateValue(String name, Date value) {
        changed.put(keyOf('Date', name), value);
    }

    global static void setPackageIntegerValue(String name, Integer value) {
        changed.put(keyOf('Integer', name), value);
    }

    static String keyOf(String kind, String name) {
        String key = (kind + '.' + name).toLowerCase();
        if (declared(key) == null) {
            throw new NoDataFoundException('Unable to find any results for ' + name);
        }
        return key;
    }
}
