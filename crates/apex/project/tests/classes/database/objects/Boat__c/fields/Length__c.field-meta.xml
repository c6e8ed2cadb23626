<CustomField><type>Number</type><scale>1</scale></CustomField>
