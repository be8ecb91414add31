//! Jute, Apache's serialisation: big-endian, signed, without tags or padding.

use bytes::{BufMut, Bytes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// On a stream, more bytes may yet complete the record.
    #[error("the record ends early")]
    Short,
    #[error("a length of {0} is out of range")]
    Length(i64),
    #[error("{0}")]
    Invalid(&'static str),
}

impl DecodeError {
    /// Turns `Short` into an error for a record of known length, which no more bytes can complete.
    pub fn in_whole_record(self) -> Self {
        if self == Self::Short {
            Self::Invalid("a record is too short for its fields")
        } else {
            self
        }
    }
}

/// Reads fields from a slice. It never allocates on the strength of a length field alone.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
    max_len: usize,
}

impl<'a> Reader<'a> {
    /// For a whole record, which bounds its own fields.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::limited(bytes, i32::MAX as usize)
    }

    /// For a stream, where a length or count above `max_len` must fail at once.
    pub fn limited(bytes: &'a [u8], max_len: usize) -> Self {
        Self { rest: bytes, max_len }
    }

    /// What has not been read.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn take(&mut self, len: usize) -> Result<&'a [u8], DecodeError> {
        self.rest.split_off(..len).ok_or(DecodeError::Short)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let (head, rest) = self.rest.split_first_chunk().ok_or(DecodeError::Short)?;
        self.rest = rest;
        Ok(*head)
    }

    pub fn bool(&mut self) -> Result<bool, DecodeError> {
        self.array().map(|[byte]| byte != 0)
    }

    pub fn i32(&mut self) -> Result<i32, DecodeError> {
        self.array().map(i32::from_be_bytes)
    }

    pub fn i64(&mut self) -> Result<i64, DecodeError> {
        self.array().map(i64::from_be_bytes)
    }

    /// A length or count; −1 is null.
    pub fn count(&mut self) -> Result<Option<usize>, DecodeError> {
        match self.i32()? {
            -1 => Ok(None),
            len => match usize::try_from(len) {
                Ok(len) if len <= self.max_len => Ok(Some(len)),
                _ => Err(DecodeError::Length(len.into())),
            },
        }
    }

    pub fn buffer(&mut self) -> Result<Option<&'a [u8]>, DecodeError> {
        self.count()?.map(|len| self.take(len)).transpose()
    }

    /// A buffer, copied so that it does not keep the whole input alive.
    pub fn bytes(&mut self) -> Result<Option<Bytes>, DecodeError> {
        Ok(self.buffer()?.map(Bytes::copy_from_slice))
    }

    /// A string; null reads as empty, which is how some clients write it.
    pub fn str(&mut self) -> Result<&'a str, DecodeError> {
        str::from_utf8(self.buffer()?.unwrap_or_default())
            .map_err(|_| DecodeError::Invalid("a string is not UTF-8"))
    }

    /// A vector; null reads as empty.
    pub fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<Vec<T>, DecodeError> {
        let count = self.count()?.unwrap_or(0);
        let mut items = Vec::with_capacity(count.min(self.rest.len() / 4).min(1024));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }
}

/// Writes the field types that [`BufMut`] lacks.
pub trait Put: BufMut + Sized {
    fn put_bool(&mut self, value: bool) {
        self.put_u8(value.into());
    }

    fn put_count(&mut self, count: usize) {
        self.put_i32(count.try_into().expect("frame limits keep lengths below 2 GiB"));
    }

    fn put_buffer(&mut self, bytes: Option<&[u8]>) {
        match bytes {
            None => self.put_i32(-1),
            Some(bytes) => {
                self.put_count(bytes.len());
                self.put_slice(bytes);
            }
        }
    }

    fn put_str(&mut self, text: &str) {
        self.put_buffer(Some(text.as_bytes()));
    }

    fn put_list<T>(&mut self, items: &[T], mut item: impl FnMut(&mut Self, &T)) {
        self.put_count(items.len());
        items.iter().for_each(|each| item(self, each));
    }
}

impl<B: BufMut> Put for B {}

/// A buffer whose length is known only once `contents` has written it.
pub fn put_sized(out: &mut Vec<u8>, contents: impl FnOnce(&mut Vec<u8>)) {
    out.put_i32(0);
    let start = out.len();
    contents(out);
    let len = out.len() - start;
    (&mut out[start - 4..start]).put_count(len);
}
