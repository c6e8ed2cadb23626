<CustomField><type>MasterDetail</type><referenceTo>Fleet__c</referenceTo><relationshipName>Boats</relationshipName><reparentableMasterDetail>true</reparentableMasterDetail></CustomField>
