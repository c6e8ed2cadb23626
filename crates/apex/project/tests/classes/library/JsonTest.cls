@IsTest
private class JsonTest {
    enum Tide { LOW, HIGH }

    class Buoy {
        String name;
        Integer depth = 7;
        Tide tide;
        transient String note = 'unseen';
        List<Buoy> others;
    }

    class RemoteException extends Exception {
        Integer code;
    }

    class Gauge {
        Decimal level { get; set { level = value * 2; } }
        Buoy nearest { get { return new Buoy(); } }
        Set<Id> owners;
        Map<Integer, Date> readings;
    }

    @IsTest
    static void writesPrimitives() {
        List<Object> values = new List<Object>{ 1, 2.50, 3.0D, null, true, 'a"\n/é', Blob.valueOf('a'), Tide.LOW };
        Assert.areEqual('[1,2.50,3.0,null,true,"a\\"\\n/é","YQ==","LOW"]', JSON.serialize(values));
        values = new List<Object>{ Date.newInstance(2019, 1, 1), Datetime.newInstanceGmt(2019, 1, 1, 12, 0, 0), Time.newInstance(1, 2, 3, 4) };
        Assert.areEqual('["2019-01-01","2019-01-01T12:00:00.000Z","01:02:03.004Z"]', JSON.serialize(values));
    }

    @IsTest
    static void writesFieldsAndKeysInReverse() {
        Assert.areEqual('["b","a"]', JSON.serialize(new Set<String>{ 'b', 'a' }));
        Assert.areEqual('{"tide":null,"others":null,"name":null,"depth":7}', JSON.serialize(new Buoy()));
        Assert.areEqual('{"nearest":{"depth":7}}', JSON.serialize(new Gauge(), true));
        Assert.areEqual('{"a":null,"b":1}', JSON.serialize(new Map<String, Integer>{ 'b' => 1, 'a' => null }, true));
    }

    @IsTest
    static void indents() {
        Assert.areEqual('[ 1, 2, 3 ]', JSON.serializePretty(new List<Integer>{ 1, 2, 3 }));
        Object nested = JSON.deserializeUntyped('{"b":[{"c":"{,:\\""},{}],"a":[]}');
        Assert.areEqual('{\n  "a" : [ ],\n  "b" : [ {\n    "c" : "{,:\\""\n  }, { } ]\n}', JSON.serializePretty(nested));
    }

    @IsTest
    static void refusesWhatJsonCannotHold() {
        Buoy buoy = new Buoy();
        buoy.others = new List<Buoy>{ buoy };
        try {
            JSON.serialize(buoy);
            Assert.fail();
        } catch (JSONException e) {
            Assert.areEqual('Cycle detected', e.getMessage());
        }
        try {
            JSON.serialize(new HttpRequest());
            Assert.fail();
        } catch (JSONException e) {
            Assert.areEqual('Apex Type unsupported in JSON: System.HttpRequest', e.getMessage());
        }
    }

    @IsTest
    static void readsWithoutAType() {
        List<Object> values = (List<Object>) JSON.deserializeUntyped(' [1, 3000000000, 1.50, "\\ud83d\\ude00", null, {"a": true}]');
        Assert.areEqual('(1, 3000000000, 1.50, 😀, null, {a=true})', String.valueOf(values));
        Assert.isTrue(values[0] instanceof Integer && !(values[1] instanceof Integer) && values[5] instanceof Map<String, Object>);
    }

    @IsTest
    static void readsWithAType() {
        Buoy buoy = (Buoy) JSON.deserialize('{"NAME":5,"tide":"HIGH","others":[{"depth":"3"}],"extra":{}}', Buoy.class);
        Assert.areEqual(new List<Object>{ '5', Tide.HIGH, null, 3 }, new List<Object>{ buoy.name, buoy.tide, buoy.depth, buoy.others[0].depth });
        Gauge gauge = (Gauge) JSON.deserialize('{"level":2,"owners":["005000000000001"],"readings":{"1":"2024-03-01"}}', Gauge.class);
        Assert.areEqual(4, gauge.level);
        Assert.isTrue(gauge.owners.contains(UserInfo.getUserId()));
        Assert.areEqual(Date.newInstance(2024, 3, 1), gauge.readings.get(1));
        Assert.areEqual(Datetime.newInstanceGmt(2024, 3, 1, 10, 0, 0), JSON.deserialize('"2024-03-01T12:00:00.000+0200"', Datetime.class));
    }

    @IsTest
    static void namesEachMistake() {
        try {
            JSON.deserializeUntyped('x');
            Assert.fail();
        } catch (JSONException e) {
            Assert.areEqual('Unexpected character (\'x\' (code 120)): expected a valid value (number, String, array, object, \'true\', \'false\' or \'null\') at input location [1,2]', e.getMessage());
        }
        try {
            JSON.deserializeUntyped('{"a":1');
            Assert.fail();
        } catch (JSONException e) {
            Assert.isTrue(e.getMessage().startsWith('Unexpected end-of-input'), e.getMessage());
        }
        try {
            JSON.deserializeUntyped('{"a":1,}');
            Assert.fail();
        } catch (JSONException e) {
            Assert.isTrue(e.getMessage().startsWith('Unexpected character (\'}\' (code 125)): was expecting double-quote'), e.getMessage());
        }
        try {
            JSON.deserializeUntyped('');
            Assert.fail();
        } catch (JSONException e) {
            Assert.areEqual('No content to map to Object due to end of input', e.getMessage());
        }
        try {
            JSON.deserializeUntyped('['.repeat(100000));
            Assert.fail();
        } catch (JSONException e) {
            Assert.isTrue(e.getMessage().startsWith('JSON nests more than 500 deep'), e.getMessage());
        }
        try {
            JSON.deserializeStrict('{"extra":1}', Buoy.class);
            Assert.fail();
        } catch (JSONException e) {
            Assert.areEqual('Unknown field: JsonTest.Buoy.extra', e.getMessage());
        }
        try {
            JSON.deserialize('{}', List<Buoy>.class);
            Assert.fail();
        } catch (JSONException e) {
            Assert.areEqual('Malformed JSON: Expected \'[\' at the beginning of List/Set', e.getMessage());
        }
        try {
            JSON.deserialize('{"name":[]}', Buoy.class);
            Assert.fail();
        } catch (JSONException e) {
            Assert.areEqual('Illegal value for primitive', e.getMessage());
        }
    }

    @IsTest
    static void seesTheWrongKindFirst() {
        try {
            JSON.deserialize('"}]', List<Buoy>.class);
            Assert.fail();
        } catch (JSONException e) {
            Assert.isTrue(e.getMessage().startsWith('Malformed JSON'));
        }
        try {
            JSON.deserialize('{"others":"none"}', Buoy.class);
            Assert.fail();
        } catch (JSONException e) {
            Assert.isTrue(e.getMessage().startsWith('Expected List<JsonTest.Buoy> but found "none"'));
        }
    }

    @IsTest
    static void leavesOutWhatAQueryFoundEmpty() {
        insert new Account(Name = 'Reef');
        Assert.isFalse(JSON.serialize([SELECT Name, Site FROM Account]).contains('Site'));
        Assert.isTrue(JSON.serialize(new Account(Site = null)).contains('"Site":null'));
    }

    @IsTest
    static void readsAnExceptionAndAnyIdOfARecord() {
        Assert.areEqual(404, ((RemoteException) JSON.deserialize('{"code":404}', RemoteException.class)).code);
        Assert.areEqual('A1', '' + ((Account) JSON.deserialize('{"Id":"A1"}', Account.class)).Id);
    }

    @IsTest
    static void refusesAFieldThatComesTwice() {
        try {
            JSON.deserialize('{"name":"a","NAME":"b"}', Buoy.class);
            Assert.fail();
        } catch (JSONException e) {
            Assert.areEqual('Duplicate field: JsonTest.Buoy.NAME', e.getMessage());
        }
    }

    @IsTest
    static void namesABadDateInARecord() {
        try {
            JSON.deserialize('{"Birthdate":"soon"}', Contact.class);
            Assert.fail();
        } catch (JSONException e) {
            Assert.isTrue(e.getMessage().startsWith('Cannot deserialize instance of date from VALUE_STRING value soon'));
        }
    }

    @IsTest
    static void takesDeepValues() {
        String deep = '{"a":'.repeat(499) + '1' + '}'.repeat(499);
        Assert.areEqual(deep, JSON.serialize(JSON.deserializeUntyped(deep)));
    }

    @IsTest
    static void carriesRecords() {
        String text = '{"attributes":{"type":"Account","url":"/services/data/v65.0/sobjects/Account/001000000000001AAA"},'
            + '"Id":"001000000000001AAA","CreatedDate":"2024-03-01T00:00:00.000+0000","Contacts":{"totalSize":1,"done":true,'
            + '"records":[{"attributes":{"type":"Contact"},"LastName":"Reef"}]}}';
        Account read = (Account) JSON.deserialize(text, SObject.class);
        Assert.areEqual('Reef', read.Contacts[0].LastName);
        Assert.areEqual(text, JSON.serialize(read));
        Assert.areEqual('Bay', ((Contact) JSON.deserialize('{"account":{"name":"Bay"}}', Contact.class)).Account.Name);
    }

    @IsTest
    static void parsesTokenByToken() {
        JSONParser parser = JSON.createParser('{"skipped":[1,[2]],"count":2,"buoy":{"name":"a"},"day":"2024-03-01" x');
        Assert.areEqual(JSONToken.START_OBJECT, parser.nextToken());
        Assert.areEqual(JSONToken.START_ARRAY, parser.nextValue());
        parser.skipChildren();
        Assert.areEqual('skipped', parser.getCurrentName());
        parser.nextValue();
        Assert.areEqual(2, parser.getIntegerValue());
        parser.nextValue();
        Assert.areEqual('a', ((Buoy) parser.readValueAs(Buoy.class)).name);
        parser.nextValue();
        Assert.areEqual(Date.newInstance(2024, 3, 1), parser.getDateValue());
        try {
            parser.nextToken();
            Assert.fail();
        } catch (JSONException e) {
            Assert.isTrue(e.getMessage().startsWith('Unexpected character (\'x\''), e.getMessage());
        }
    }

    @IsTest
    static void generates() {
        JSONGenerator generator = JSON.createGenerator(false);
        generator.writeStartObject();
        generator.writeStringField('a', '[');
        try {
            generator.writeStartArray();
            Assert.fail();
        } catch (JSONException e) {
            Assert.areEqual('Can not start an array, expecting field name', e.getMessage());
        }
        generator.writeFieldName('b');
        generator.writeStartArray();
        generator.writeNumber(1.50);
        generator.writeObject(new List<Integer>{ 2 });
        generator.writeNull();
        generator.writeEndArray();
        Assert.areEqual('{"a":"[","b":[1.50,[2],null]}', generator.getAsString());
        Assert.isTrue(generator.isClosed());
    }
}
