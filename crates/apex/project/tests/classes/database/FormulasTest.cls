@IsTest
global class FormulasTest {
    global class Holder {
        global Integer count = 2;
        global Contact person {
            get { return new Contact(LastName = 'Keel', Account = new Account(Name = 'Reef')); }
        }
    }

    static FormulaEval.FormulaInstance build(String formula, Type context) {
        return System.Formula.builder().withFormula(formula).withType(context).withReturnType(FormulaEval.FormulaReturnType.STRING).build();
    }

    static void check(Map<String, String> expected) {
        Lead record = new Lead(LastName = 'Keel', OwnerId = UserInfo.getUserId());
        for (String formula : expected.keySet()) {
            Assert.areEqual(expected.get(formula), build('TEXT(' + formula + ')', Lead.class).evaluate(record), formula);
        }
    }

    @IsTest
    static void text() {
        check(new Map<String, String>{
            'LPAD("7", 4, "ab")' => 'aba7', 'RPAD(LastName, 2)' => 'Ke', 'FIND("e", LastName, 3)' => '3', 'INITCAP("o\'neil MC")' => 'O\'Neil Mc',
            'REVERSE(LastName) & CHR(33) & ASCII("a")' => 'leeK!97', 'REGEX(LastName, "K.e")' => 'false', 'REGEX("a1", "[a-z]\\\\d")' => 'true',
            'HYPERLINK("/a?b&c", LastName, "_top")' => '<a href="/a?b&amp;c" target="_top">Keel</a>', 'PICKLISTCOUNT("a;b")' => '2',
            'ISNUMBER("1e999999999")' => 'false', 'LEFT(Title, 2)' => null
        });
    }

    @IsTest
    static void numbers() {
        check(new Map<String, String>{
            '2 * 3 ^ 2' => '18', 'FLOOR(-2.5)' => '-2', 'MFLOOR(-2.5)' => '-3', 'CEILING(-2.5)' => '-3', 'MCEILING(-2.5)' => '-2',
            'TRUNC(1.29, 1)' => '1.2', 'SQRT(16) + LOG(100)' => '6', 'SQRT(-1)' => null, '1 / 0' => null, 'AnnualRevenue != 42' => 'false', '1 != null' => 'true', 'AnnualRevenue + 1' => null
        });
    }

    @IsTest
    static void dates() {
        check(new Map<String, String>{
            'ADDMONTHS(DATE(2023, 2, 28), 1)' => '2023-03-31', 'ADDMONTHS(DATE(2023, 1, 30), 1)' => '2023-02-28',
            'WEEKDAY(DATEVALUE("2023-01-01"))' => '1', 'ISOYEAR(DATE(2023, 1, 1)) & "/" & ISOWEEK(DATE(2023, 1, 1))' => '2022/52',
            'DATETIMEVALUE("2023-01-01 10:00:00") + 1 / 24' => '2023-01-01 11:00:00Z', '1.9 + DATE(2023, 1, 1)' => '2023-01-02',
            'MINUTE(TIMEVALUE("10:30:00.000") + 60000)' => '31', 'DATE(2023, 3, 1) - DATE(2023, 2, 1)' => '28',
            'UNIXTIMESTAMP(FROMUNIXTIME(86400))' => '86400', 'YEAR(ConvertedDate)' => null, 'ConvertedDate - TODAY()' => null
        });
    }

    @IsTest
    static void aDayBeginsByTheClocksOfItsOwnSeason() {
        check(new Map<String, String>{
            'DATEVALUE(DATETIMEVALUE("2024-07-01 07:30:00"))' => '2024-07-01', 'DATEVALUE(DATETIMEVALUE("2024-01-01 07:30:00"))' => '2023-12-31'
        });
        for (Datetime start : new List<Datetime>{ Datetime.newInstance(2024, 7, 1, 0, 30, 0), Datetime.newInstance(2024, 1, 1, 23, 30, 0) }) {
            Event meeting = new Event(StartDateTime = start, DurationInMinutes = 5);
            insert meeting;
            Assert.areEqual(start.date(), [SELECT ActivityDate FROM Event WHERE Id = :meeting.Id].ActivityDate);
        }
    }

    @IsTest
    static void globals() {
        insert new Switch__c(Level__c = 3);
        check(new Map<String, String>{
            '$Permission.Nothing' => 'false', '$Profile.Name' => 'System Administrator', '$Organization.Name' => UserInfo.getOrganizationName(), '$Setup.Switch__c.Level__c' => '3',
            '$CustomMetadata.Tariff__mdt.Summer.Rate__c' => '2.5', '$System.OriginDateTime' => '1900-01-01 00:00:00Z',
            'Owner:User.LastName & Owner:Queue.QueueName' => UserInfo.getLastName()
        });
    }

    @IsTest
    static void aClassMayBeTheContext() {
        FormulaEval.FormulaInstance made = build('person.LastName & person.Account.Name & TEXT(count)', Holder.class);
        Assert.areEqual('KeelReef2', made.evaluate(new Holder()));
        Assert.isTrue(made.getReferencedFields().contains('count'));
        for (String wrong : new List<String>{ 'count +', 'person.Mast' }) {
            try {
                build(wrong, Holder.class);
                Assert.fail(wrong);
            } catch (FormulaValidationException expected) {}
        }
    }

    @IsTest
    static void aDefaultMayBeAFormula() {
        insert new Fleet__c(Name = 'Blue');
        Assert.areEqual('Admiral ' + UserInfo.getLastName(), [SELECT Admiral__c FROM Fleet__c].Admiral__c);
    }

    @IsTest
    static void aTemplateJoinsItsParts() {
        FormulaEval.FormulaBuilder builder = Formula.builder().withType(Account.SObjectType).withReturnType(FormulaEval.FormulaReturnType.STRING);
        Assert.areEqual('"REEF" ahoy', builder.withFormula('"{!UPPER(Name)}" ahoy').parseAsTemplate(true).build().evaluate(new Account(Name = 'Reef')));
    }

    @IsTest
    static void anUnsavedRecordsFormulasCanBeWorkedOut() {
        Boat__c boat = new Boat__c(Name = 'ark', Length__c = 30, Fleet__c = Database.insert(new Fleet__c(Name = 'Blue')).getId());
        Assert.isTrue(Formula.recalculateFormulas(new List<SObject>{ boat })[0].isSuccess());
        Assert.areEqual('Blue/ARK', boat.Title__c);
    }
}
