// A ContentVersion starts a ContentDocument, which is linked to its owner and to where it was published, or else
// becomes the latest version of one.
public class Files {
    static final Map<String, String> TYPES = new Map<String, String>{
        'txt' => 'TEXT', 'doc' => 'WORD', 'docx' => 'WORD_X', 'xls' => 'EXCEL', 'xlsx' => 'EXCEL_X', 'ppt' => 'POWER_POINT',
        'pptx' => 'POWER_POINT_X', 'htm' => 'HTML'
    };
    static final Set<String> SELF_NAMED_TYPES = new Set<String>('csv gif html jpeg jpg js json m4a mov mp3 mp4 pdf png rtf svg wav xml zip'.split(' '));

    // The versions have been written, and their after triggers have yet to run.
    public static void publish(List<DmlRow> versions) {
        List<DmlRow> documents = new List<DmlRow>(), links = new List<DmlRow>(), sources = new List<DmlRow>();
        for (DmlRow each : versions) {
            ContentVersion version = (ContentVersion) each.staged;
            if (each.action == DmlAction.Insert) {
                version = (ContentVersion) Store.saveDirectly(completed(version));
            }
            if (version.IsLatest && each.action != DmlAction.Delete) {
                documents.add(new DmlRow(version.ContentDocumentId == null ? DmlAction.Insert : DmlAction.Update, documentOf(version)));
                sources.add(each);
            }
        }
        DmlStatement.saveAsPlatform(documents);
        List<DmlRow> linked = new List<DmlRow>();
        for (Integer i = 0; i < sources.size(); i++) {
            ContentVersion version = (ContentVersion) sources[i].staged;
            sources[i].errors.addAll(documents[i].errors);
            if (!documents[i].errors.isEmpty()) {
                continue;
            }
            Id document = documents[i].staged.Id;
            sources[i].staged = Store.saveDirectly(new ContentVersion(Id = version.Id, ContentDocumentId = document));
            for (Id entity : new Set<Id>{ version.OwnerId, version.FirstPublishLocationId }) {
                if (entity != null && version.ContentDocumentId == null) {
                    String share = entity == version.OwnerId ? 'I' : 'V';
                    links.add(new DmlRow(DmlAction.Insert, new ContentDocumentLink(ContentDocumentId = document, LinkedEntityId = entity, ShareType = share, Visibility = 'AllUsers')));
                    linked.add(sources[i]);
                }
            }
        }
        DmlStatement.saveAsPlatform(links);
        for (Integer i = 0; i < links.size(); i++) {
            linked[i].errors.addAll(links[i].errors);
        }
    }

    // It also takes the place of the document's latest version.
    static ContentVersion completed(ContentVersion version) {
        List<SObject> all = Store.open().having(ContentVersion.SObjectType, 'ContentDocumentId', version.ContentDocumentId);
        for (SObject earlier : all) {
            if (((ContentVersion) earlier).IsLatest) {
                Store.saveDirectly(new ContentVersion(Id = earlier.Id, IsLatest = false));
            }
        }
        String file = ('/' + (version.PathOnClient ?? '').replace('\\', '/')).substringAfterLast('/');
        String extension = file.substringAfterLast('.').toLowerCase();
        return new ContentVersion(
            Id = version.Id,
            Title = version.Title ?? file.substringBeforeLast('.'),
            IsLatest = true,
            VersionNumber = String.valueOf(Math.max(1, all.size())),
            FileExtension = extension,
            FileType = TYPES.get(extension) ?? (SELF_NAMED_TYPES.contains(extension) ? extension.toUpperCase() : 'UNKNOWN'),
            FirstPublishLocationId = version.FirstPublishLocationId ?? version.OwnerId
        );
    }

    static ContentDocument documentOf(ContentVersion version) {
        ContentDocument document = new ContentDocument(
            Id = version.ContentDocumentId,
            LatestPublishedVersionId = version.Id,
            Title = version.Title,
            FileExtension = version.FileExtension,
            FileType = version.FileType,
            ContentSize = version.ContentSize
        );
        if (document.Id == null) {
            document.OwnerId = version.OwnerId;
        }
        return document;
    }
}
