<FieldSet><fullName>Main</fullName><label>Main</label><displayedFields><field>Hull__c</field></displayedFields></FieldSet>
