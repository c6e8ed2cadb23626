<StaticResource><contentType>text/csv</contentType></StaticResource>
