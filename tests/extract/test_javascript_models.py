"""Mongoose and Sequelize."""

from codebases import written
from featledger.extract.frameworks import mongoose, sequelize


def tables(folder, rules, text):
    codebase = written(folder, {"models.js": text})
    return {model.name: model.table for model in rules.find(codebase)}


def test_mongoose_models_are_those_made_from_a_schema(tmp_path):
    text = """
        import mongoose, { model, Schema } from 'mongoose';
        model('LibraryCard', card); mongoose.model('Loan', loan, 'lending');
        model('Book', new Schema({}, { collection: 'stock' }));
        mongoose.model('LookedUp'); chat.model('large', options);
    """
    assert tables(tmp_path, mongoose, text) == {
        "LibraryCard": "librarycards",
        "Loan": "lending",
        "Book": "stock",
    }


def test_sequelize_models_are_defined_or_initialised(tmp_path):
    text = """
        sequelize.define('Book', { tableName: DataTypes.STRING });
        db.define('Loan', { due: { type: DATE } }, { tableName: 'lending' });
        class LibraryCard extends Model {
          static init(sequelize) { super.init({}, { sequelize, underscored: true }) }
        }
        Shelf.init({}, { sequelize, modelName: 'shelf', freezeTableName: true });
        customElements.define('book-cover', Cover); translations.init({}, { language: 'en' });
    """
    assert tables(tmp_path, sequelize, text) == {
        "Book": "Books",
        "Loan": "lending",
        "LibraryCard": "library_cards",
        "shelf": "shelf",
    }
