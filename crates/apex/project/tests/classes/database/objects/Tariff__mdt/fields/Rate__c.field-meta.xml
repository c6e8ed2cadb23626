<CustomField><type>Number</type></CustomField>
