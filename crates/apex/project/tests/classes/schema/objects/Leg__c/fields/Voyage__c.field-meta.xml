<CustomField><label>Voyage</label><type>MasterDetail</type><referenceTo>Voyage__c</referenceTo><relationshipName>Legs</relationshipName></CustomField>
