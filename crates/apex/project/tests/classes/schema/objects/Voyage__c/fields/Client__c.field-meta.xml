<CustomField><label>Client</label><type>Lookup</type><referenceTo>Account</referenceTo><relationshipName>Voyages</relationshipName></CustomField>
