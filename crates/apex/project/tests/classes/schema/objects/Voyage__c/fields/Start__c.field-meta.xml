<CustomField><label>Start</label><type>Location</type><scale>4</scale></CustomField>
