// One DML statement. Rows go through before triggers, validation, the write, after triggers and the roll-ups of their
// parents, 200 at a time.
public virtual class Saving {
    public virtual class Row {
        SObject given;
        // Insert, Update, Delete or Undelete. An upsert gives each row one of the first two.
        String action;
        Id key;
        SObject old;
        SObject staged;
        List<Error> errors = new List<Error>();

        public Row(String action, SObject given) {
            this.action = action;
            this.given = given;
            key = given.Id;
        }

        public virtual void setDeleted(Store org) {
            String restriction = action === 'Delete' ? org.restriction(old) : null;
            if (restriction == null) {
                org.setDeleted(old, action === 'Delete');
            } else {
                refuse(this, StatusCode.DELETE_FAILED, restriction);
            }
        }
    }

    static Set<SObjectType> warned = new Set<SObjectType>();

    Store org = Store.open();
    List<Row> rows = new List<Row>();
    // Null unless the statement names one.
    AccessLevel level;
    Boolean truncates = false;
    // The platform itself makes the change, and so may set any field.
    Boolean isOwn = false;

    public Saving(AccessLevel level) {
        this.level = level;
    }

    public static List<Row> run(String action, Object records, Boolean allOrNone, SObjectField matching, AccessLevel level) {
        return new Saving(level).save(action, records, allOrNone, matching);
    }

    // Changes that follow from a statement, with their triggers. If a row has errors, the caller must roll back.
    public static void follow(List<Row> rows) {
        Saving work = new Saving(AccessLevel.SYSTEM_MODE);
        work.rows = rows;
        work.isOwn = true;
        work.attempt();
    }

    public List<Row> save(String action, Object records, Boolean allOrNone, SObjectField matching) {
        List<SObject> given = records instanceof List<Object> ? (List<SObject>) records : new List<SObject>{ (SObject) records };
        if (records == null) {
            Internal.nullPointer();
        }
        if (!given.isEmpty()) {
            Store.spend(given.size());
            gather(action, given, matching);
            Guard.beforeChange(rows, allOrNone, level);
            saveAll(action, allOrNone);
            for (Row each : rows) {
                if (each.errors.isEmpty() && each.action !== 'Delete') {
                    each.key = each.staged.Id;
                    each.given.Id = each.key;
                }
            }
        }
        return rows;
    }

    void gather(String action, List<SObject> given, SObjectField matching) {
        Set<Id> seen = new Set<Id>();
        Map<String, Row> byValue = new Map<String, Row>();
        SObjectType kind;
        Integer chunks = 0;
        for (SObject record : given) {
            if (record == null) {
                throw new ListException('DML statement found null SObject at position ' + rows.size());
            } else if (Internal.isTriggerRecord(record)) {
                throw new SObjectException('DML statement cannot operate on trigger.new or trigger.old');
            } else if (record.Id != null && action != 'Insert' && !seen.add(record.Id)) {
                throw new ListException('Duplicate id in list: ' + record.Id);
            }
            if (record.getSObjectType() != kind && ++chunks > 10) {
                throw new TypeException('Cannot have more than 10 chunks in a single operation. Please rearrange the data to reduce chunking.');
            }
            kind = record.getSObjectType();
            Row each = new Row(action, record);
            if (matching != null && matching.getDescribe().getName() != 'Id') {
                match(each, matching, byValue);
            }
            each.action = action != 'Upsert' ? action : each.key == null ? 'Insert' : 'Update';
            rows.add(each);
        }
    }

    void match(Row each, SObjectField matching, Map<String, Row> byValue) {
        Object wanted = each.given.get(matching);
        if (wanted == null) {
            refuse(each, StatusCode.MISSING_ARGUMENT, matching + ' not specified');
            return;
        }
        List<SObject> found = org.having(each.given.getSObjectType(), matching.getDescribe().getName(), wanted);
        Row twin = byValue.put(String.valueOf(wanted), each);
        if (found.size() > 1) {
            refuse(each, StatusCode.DUPLICATE_EXTERNAL_ID, matching + ': more than one record found for external id field');
        } else if (twin != null) {
            for (Row both : new List<Row>{ twin, each }) {
                both.errors = new List<Error>{
                    new Error(StatusCode.DUPLICATE_VALUE, 'Duplicate external id specified: ' + wanted, new List<String>{ '' + matching })
                };
            }
        }
        each.key = found.isEmpty() ? null : found[0].Id;
    }

    // After a failure everything is undone, and the other rows are tried again, with the limits as they were.
    void saveAll(String action, Boolean allOrNone) {
        Store.Mark start = new Store.Mark();
        Limits.Usage used = allOrNone ? null : new Limits.Usage();
        for (Integer tries = 1; tries <= 3; tries++) {
            Integer failedBefore = failures().size();
            attempt();
            List<Integer> failed = failures();
            if (failed.isEmpty() || (failed.size() == failedBefore && !allOrNone)) {
                return;
            }
            start.rollBack();
            if (allOrNone) {
                throw DmlException.of(action, rows, failed);
            } else if (failed.size() == rows.size()) {
                return;
            }
            used.restoreCounts();
        }
        throw new DmlException('Too many batch retries in the presence of Apex triggers and partial failures.');
    }

    // Saves the rows that have no errors yet.
    public virtual void attempt() {
        List<Row> batch = new List<Row>();
        for (Row each : rows) {
            if (!batch.isEmpty() && !fitsIn(batch, each)) {
                saveBatch(batch);
                batch = new List<Row>();
            }
            if (each.errors.isEmpty()) {
                batch.add(each);
            }
        }
        saveBatch(batch);
    }

    static Boolean fitsIn(List<Row> batch, Row each) {
        return batch.size() < 200 && batch[0].given.getSObjectType() == each.given.getSObjectType();
    }

    List<Integer> failures() {
        List<Integer> places = new List<Integer>();
        for (Integer i = 0; i < rows.size(); i++) {
            if (!rows[i].errors.isEmpty()) {
                places.add(i);
            }
        }
        return places;
    }

    static void refuse(Row each, StatusCode code, String message) {
        each.errors.add(new Error(code, message, new List<String>()));
    }

    static List<Row> sound(List<Row> batch, String action) {
        List<Row> kept = new List<Row>();
        for (Row each : batch) {
            if (each.errors.isEmpty() && each.action === action) {
                kept.add(each);
            }
        }
        return kept;
    }

    void saveBatch(List<Row> all) {
        for (String action : new List<String>{ 'Insert', 'Update', 'Delete', 'Undelete' }) {
            List<Row> batch = sound(all, action);
            if (batch.isEmpty()) {
                continue;
            }
            SObjectType kind = batch[0].given.getSObjectType();
            warnOfAutomations(kind);
            for (Row each : batch) {
                prepare(each, kind);
            }
            if (!isOwn) {
                MixedDml.check(kind, sound(batch, action));
            }
            if (action != 'Undelete') {
                Firing.fire(kind, 'Before', sound(batch, action));
            }
            Datetime now = Datetime.now();
            Integer firstWrite = org.log.size();
            for (Row each : sound(batch, action)) {
                write(each, now);
            }
            List<SObject> parents = org.summarized(firstWrite);
            if (kind == ContentVersion.SObjectType) {
                Files.publish(sound(batch, action));
            } else if (kind == User.SObjectType && action === 'Insert') {
                for (Row each : sound(batch, action)) {
                    Guard.assignProfile(each.staged);
                }
            }
            Firing.fire(kind, 'After', sound(batch, action));
            if (EventBus.ChangeCapture.isEnabled) {
                EventBus.ChangeCapture.publish(kind, sound(batch, action));
            }
            if (!parents.isEmpty() && sound(batch, action).size() == batch.size()) {
                RollUps.refresh(parents, batch);
            }
        }
    }

    static void warnOfAutomations(SObjectType kind) {
        if (warned.add(kind)) {
            for (String name : Store.automations(kind)) {
                Internal.print('warning: ' + name + ' on ' + kind + ' did not run, since wavestep runs only Apex');
            }
        }
    }

    void prepare(Row each, SObjectType kind) {
        each.old = each.key == null ? null : org.find(kind, each.key);
        Boolean isDeleted = Internal.getIfSet(each.old, 'IsDeleted') === true;
        if ((!isOwn && !kind.getDescribe().isStored()) || String.valueOf(kind).endsWith('__e')) {
            throw new TypeException('DML operation ' + each.action + ' not allowed on ' + kind);
        } else if (each.action === 'Insert' && each.key != null) {
            each.errors.add(new Error(StatusCode.INVALID_FIELD_FOR_INSERT_UPDATE, 'cannot specify Id in an insert call', new List<String>{ 'Id' }));
        } else if (each.action !== 'Insert' && each.key == null) {
            refuse(each, StatusCode.MISSING_ARGUMENT, 'Id not specified in ' + (each.action == 'Delete' ? 'a ' : 'an ') + each.action.toLowerCase() + ' call');
        } else if (each.action !== 'Insert' && each.old == null) {
            refuse(each, StatusCode.INVALID_CROSS_REFERENCE_KEY, 'invalid cross reference id');
        } else if (each.action === 'Undelete' && !org.isInBin(each.old)) {
            refuse(each, StatusCode.UNDELETE_FAILED, 'Entity is not in the recycle bin');
        } else if (each.action !== 'Undelete' && isDeleted) {
            refuse(each, StatusCode.ENTITY_IS_DELETED, 'entity is deleted');
        } else if (each.action === 'Update' && each.old instanceof Lead && ((Lead) each.old).IsConverted) {
            refuse(each, StatusCode.CANNOT_UPDATE_CONVERTED_LEAD, 'cannot reference converted lead');
        } else if (each.key != null && Firing.holder(each.key) != null) {
            String held = 'Object (id = ' + each.key.to15() + ') is currently in trigger ' + Firing.holder(each.key);
            refuse(each, StatusCode.SELF_REFERENCE_FROM_TRIGGER, held + ', therefore it cannot recursively ' + each.action.toLowerCase() + ' itself');
        } else if (each.action !== 'Delete') {
            each.staged = isOwn ? org.stageAll(each.given, each.old) : org.stage(each.given, each.old);
            if (truncates || RecordNotes.find(each.given)?.options?.allowFieldTruncation == true) {
                org.truncate(each.staged);
            }
            each.errors.addAll(each.given.getErrors());
        }
    }

    void write(Row each, Datetime now) {
        if (each.action === 'Delete' || each.action === 'Undelete') {
            each.setDeleted(org);
            each.staged = org.find(each.given.getSObjectType(), each.key);
            return;
        }
        // An Id that a before trigger sets is replaced.
        Internal.setAnyField(each.staged, 'Id', each.key);
        List<String> fault = org.faultIn(each.staged);
        if (fault == null) {
            each.staged = org.save(each.staged, now);
        } else {
            each.errors.add(new Error(StatusCode.valueOf(fault.remove(0)), fault.remove(0), fault));
        }
    }
}
