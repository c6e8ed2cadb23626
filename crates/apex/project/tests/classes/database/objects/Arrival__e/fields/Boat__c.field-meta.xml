<CustomField><type>Text</type></CustomField>
