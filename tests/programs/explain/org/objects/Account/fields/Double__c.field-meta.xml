<CustomField><fullName>Double__c</fullName><type>Number</type><formula>NumberOfEmployees * 2</formula></CustomField>
