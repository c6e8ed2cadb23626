//! What sort of value a column holds.

macro_rules! column_kinds {
    ($($(#[$attribute:meta])* $variant:ident $name:literal,)*) => {
        /// The platform calls this a field's `Schema.DisplayType`.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum ColumnKind { $($(#[$attribute])* $variant,)* }

        impl ColumnKind {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its constant in `Schema.DisplayType`. Recordings hold this name, so it can never change.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

column_kinds! {
    Address "ADDRESS",
    AnyType "ANYTYPE",
    Base64 "BASE64",
    Boolean "BOOLEAN",
    Combobox "COMBOBOX",
    ComplexValue "COMPLEXVALUE",
    Currency "CURRENCY",
    Date "DATE",
    Datetime "DATETIME",
    Double "DOUBLE",
    Email "EMAIL",
    EncryptedString "ENCRYPTEDSTRING",
    Id "ID",
    Integer "INTEGER",
    Location "LOCATION",
    Long "LONG",
    MultiPicklist "MULTIPICKLIST",
    Percent "PERCENT",
    Phone "PHONE",
    Picklist "PICKLIST",
    Reference "REFERENCE",
    #[default]
    String "STRING",
    TextArea "TEXTAREA",
    Time "TIME",
    Url "URL",
}

impl ColumnKind {
    /// The name may be in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }

    /// Whether it holds a record's own Id or that of another.
    pub fn holds_id(self) -> bool {
        matches!(self, Self::Id | Self::Reference)
    }

    /// Whether Apex sees its values as Decimals.
    pub fn is_decimal(self) -> bool {
        matches!(self, Self::Double | Self::Currency | Self::Percent)
    }
}
